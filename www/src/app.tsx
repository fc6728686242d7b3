import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { FollowedPlan } from "./course/workshop-plan.ts";
import { Header } from "./header/header.tsx";
import { useStart } from "./player/start.ts";
import { type Route, useRoute } from "./route.ts";
import { Embed } from "./screens/embed/embed.tsx";
import { Implement } from "./screens/exercise/exercise.tsx";
import { Debug } from "./screens/incident/incident.tsx";
import { Lessons } from "./screens/lesson/lesson.tsx";
import { Overload } from "./screens/overload/overload.tsx";
import { Plan } from "./screens/plan/plan.tsx";
import { Questions } from "./screens/questions/questions.tsx";
import { Workshop } from "./screens/sandbox/sandbox.tsx";
import { type Session, SessionContext, SetHere } from "./session.ts";
import type { SavedRun } from "./share/link.ts";
import { Problem } from "./ui/error-page.tsx";
import { Definition } from "./ui/term.tsx";

export function App({ session }: { session: Session }) {
  const { route, start } = useStart(useRoute(), session.catalogue);
  const [here, setHere] = useState<string>();
  return (
    <SessionContext.Provider value={session}>
      {route && !(route.embed && route.run) && <Header here={here} />}
      <SetHere.Provider value={setHere}>
        {route && (
          <FollowedPlan.Provider value={route.plan}>
            {screen(route, start, session)}
          </FollowedPlan.Provider>
        )}
      </SetHere.Provider>
      <Definition />
    </SessionContext.Provider>
  );
}

function screen(
  route: Route,
  start: SavedRun | Error | undefined,
  { catalogue }: Session,
): JSX.Element {
  if (start instanceof Error) return badLink(start.message);
  if (start) return route.embed && route.run ? <Embed start={start} /> : <Workshop start={start} />;
  const { exercise, incident, questions } = route;
  const asked = catalogue.chapters.filter((chapter) => chapter.questions.length > 0);
  if (exercise)
    return named(exercise, catalogue.exercises, (found) => (
      <Implement key={exercise} exercise={found} />
    ));
  if (incident)
    return named(incident, catalogue.incidents, (found) => (
      <Debug key={incident} incident={found} />
    ));
  if (questions)
    return named(questions, asked, (found) => <Questions key={questions} chapter={found} />);
  if (route.overload !== null) return <Overload route={route} />;
  return route.plan && !route.lesson ? <Plan /> : <Lessons route={route} />;
}

function named<T extends { name: string }>(
  name: string,
  all: T[],
  view: (found: T) => JSX.Element,
): JSX.Element {
  const found = all.find((each) => each.name === name);
  return found ? view(found) : badLink("It names a step that the course does not have.");
}

const badLink = (cause: string) => <Problem title="This link cannot be opened" cause={cause} />;

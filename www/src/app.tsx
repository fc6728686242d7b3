import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { PlanBar } from "./course/plan-bar.tsx";
import { FollowedPlan } from "./course/workshop-plan.ts";
import { Header } from "./header/header.tsx";
import { type Opening, useStart } from "./player/start.ts";
import { isEmbed, useRoute } from "./route.ts";
import { EmbedScreen } from "./screens/embed/embed.tsx";
import { ExerciseScreen } from "./screens/exercise/exercise.tsx";
import { FrontScreen } from "./screens/front/front.tsx";
import { IncidentScreen } from "./screens/incident/incident.tsx";
import { LessonScreen } from "./screens/lesson/lesson.tsx";
import { LevelScreen } from "./screens/level/level.tsx";
import { OverloadScreen } from "./screens/overload/overload.tsx";
import { PathScreen } from "./screens/path/path.tsx";
import { PlanScreen } from "./screens/plan/plan.tsx";
import { QuestionsScreen } from "./screens/questions/questions.tsx";
import { SandboxScreen } from "./screens/sandbox/sandbox.tsx";
import { ScenariosScreen } from "./screens/scenarios/scenarios.tsx";
import { WriteScreen } from "./screens/write/write.tsx";
import { type Session, SessionContext, SetCurrentActivity } from "./session.ts";
import { ErrorPage } from "./ui/error-page.tsx";
import { Definition } from "./ui/term.tsx";

export function App({ session }: { session: Session }) {
  const opening = useStart(useRoute(), session);
  const route = opening instanceof Error ? undefined : opening?.route;
  const [currentId, setCurrentId] = useState<string>();
  return (
    <SessionContext.Provider value={session}>
      {opening && !isEmbed() && <Header current={currentId} />}
      <SetCurrentActivity.Provider value={setCurrentId}>
        <FollowedPlan.Provider value={route?.plan ?? null}>
          <PlanBar current={currentId} />
          {opening instanceof Error
            ? badLink(opening.message)
            : opening && screen(opening, session)}
        </FollowedPlan.Provider>
      </SetCurrentActivity.Provider>
      <Definition />
    </SessionContext.Provider>
  );
}

/** A screen whose key is the route starts afresh at each navigation. */
function screen({ route, start }: Opening, { catalogue }: Session): JSX.Element {
  if (start)
    return route.embed && route.run ? (
      <EmbedScreen start={start} />
    ) : (
      <SandboxScreen key={route} {...{ start, route }} />
    );
  const { exercise, incident, questions } = route;
  const asked = catalogue.chapters.filter((chapter) => chapter.questions.length > 0);
  if (route.handler)
    return named(route.handler, catalogue.levels, (found) => (
      <LevelScreen key={route} level={found} route={route} />
    ));
  if (exercise)
    return named(exercise, catalogue.exercises, (found) => (
      <ExerciseScreen key={route} exercise={found} />
    ));
  if (incident)
    return named(incident, catalogue.incidents, (found) => (
      <IncidentScreen key={route} incident={found} route={route} />
    ));
  if (questions)
    return named(questions, asked, (found) => <QuestionsScreen key={route} chapter={found} />);
  if (route.home) return <FrontScreen />;
  if (route.path) return <PathScreen />;
  if (route.write) return <WriteScreen />;
  if (route.scenarios) return <ScenariosScreen />;
  if (route.overload !== null) return <OverloadScreen route={route} />;
  return route.plan && !route.lesson ? <PlanScreen /> : <LessonScreen route={route} />;
}

function named<T extends { name: string }>(
  name: string,
  all: T[],
  view: (found: T) => JSX.Element,
): JSX.Element {
  const found = all.find((each) => each.name === name);
  return found ? view(found) : badLink("It names a step that the course does not have.");
}

const badLink = (cause: string) => <ErrorPage title="This link cannot be opened" cause={cause} />;

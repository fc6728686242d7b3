import "./app.css";
import { Embed } from "./modes/embed.tsx";
import { Lessons } from "./modes/lessons.tsx";
import { Overload } from "./modes/overload.tsx";
import { useStart } from "./modes/start.ts";
import { Workshop } from "./modes/workshop.tsx";
import { Problem } from "./parts/problem.tsx";
import { Definition } from "./parts/term.tsx";
import { useRoute } from "./route.ts";
import { type Session, SessionContext } from "./session.ts";
import { Header } from "./views/header.tsx";

export function App({ session }: { session: Session }) {
  const { route, start } = useStart(useRoute(), session.catalogue);
  const embedded = route?.embed && route.run;
  return (
    <SessionContext.Provider value={session}>
      {route && !embedded && (
        <Header route={route} design={start instanceof Error ? undefined : start?.design} />
      )}
      {start instanceof Error ? (
        <Problem title="This link cannot be opened" cause={start.message} />
      ) : start ? (
        embedded ? (
          <Embed start={start} />
        ) : (
          <Workshop start={start} />
        )
      ) : (
        route && (route.overload === null ? <Lessons route={route} /> : <Overload route={route} />)
      )}
      <Definition />
    </SessionContext.Provider>
  );
}

import { useMemo } from "preact/hooks";
import type { Catalogue } from "#engine";
import "./app.css";
import type { Engine } from "./engine/client.ts";
import { Embed } from "./modes/embed.tsx";
import { Lessons } from "./modes/lessons.tsx";
import { useStart } from "./modes/start.ts";
import { Workshop } from "./modes/workshop.tsx";
import { Problem } from "./parts/problem.tsx";
import { Definition } from "./parts/term.tsx";
import { useRoute } from "./route.ts";
import { SessionContext } from "./session.ts";
import { Header } from "./views/header.tsx";

export function App({ engine, catalogue }: { engine: Engine; catalogue: Catalogue }) {
  const session = useMemo(
    () => ({ engine, catalogue, onStage: { current: undefined } }),
    [engine, catalogue],
  );
  const { route, start } = useStart(useRoute(), catalogue);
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
        route && <Lessons route={route} />
      )}
      <Definition />
    </SessionContext.Provider>
  );
}

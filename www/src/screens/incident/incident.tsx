// Debug: a run on a design whose flaw is not named. The learner points at the statement.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Beat, Incident } from "#engine";
import { Hints } from "../../course/hints.tsx";
import { Onward, StopLabel, useStop } from "../../course/navigation.tsx";
import { DesignSql } from "../../player/design-sql.tsx";
import { Theatre } from "../../player/player.tsx";
import { forkToSandbox, runOf } from "../../player/start.ts";
import { Steps } from "../../player/steps.tsx";
import { useControls } from "../../player/use-controls.ts";
import { type Run, useRun } from "../../player/use-run.ts";
import { useTitle } from "../../route.ts";
import type { SavedRun } from "../../share/link.ts";
import { Problem } from "../../ui/error-page.tsx";
import { Prose } from "../../ui/prose.tsx";
import { useHeir } from "../../ui/use-focus-fallback.ts";

export function Debug({ incident }: { incident: Incident }) {
  const { name, script, show } = incident;
  const source = useMemo(
    () => ({ ...runOf(`incident:${name}`, script, show), step: 0 }),
    [incident],
  );
  const { run, error } = useRun(source);
  useTitle(incident.title);
  if (error) return <Problem title="This incident could not run" cause={error} />;
  return run ? <Inquiry {...{ incident, run }} /> : null;
}

function Inquiry({ incident, run }: { incident: Incident; run: Run<SavedRun> }) {
  const id = `incident=${incident.name}`;
  const [cleared, setCleared] = useState<Beat[]>([]);
  const [closed, setClosed] = useState<"found" | "told">();
  const place = useStop(id, closed !== undefined);
  const controls = useControls(run.cursor, run.moment, closed && place.next);
  const verdict = useHeir<HTMLDivElement>();
  // On a phone the statement is far below the verdict.
  useLayoutEffect(() => verdict.current?.scrollIntoView({ block: "nearest" }), [closed]);
  const accuse = (beat: Beat) =>
    beat.flawed ? setClosed("found") : setCleared([...cleared, beat]);
  return (
    <Theatre
      {...{ run, controls }}
      kind="incident"
      onward={closed && place.onward}
      address={`#${id}`}
      onFork={forkToSandbox(run.saved)}
      inquiry={{ cleared, solved: closed !== undefined, accuse }}
    >
      <div class="side">
        <div class="intro">
          <StopLabel stop={place.stop} />
          <h1>{incident.title}</h1>
          {!closed && <Prose text={incident.report} />}
          <div
            class={closed ? "goal good" : "goal"}
            role="status"
            ref={closed ? verdict : null}
            tabIndex={-1}
          >
            <b>
              {closed === "found"
                ? "Found it"
                : closed
                  ? "The flaw"
                  : "One statement is not the real queue's"}
            </b>
            {!closed &&
              "Step through the run. Open the statement that you suspect, and press “This is the flaw”."}
          </div>
        </div>
        <div class="side-body">
          {closed ? (
            <>
              <section class="explanation">
                <Prose text={incident.explanation} />
              </section>
              {(["flawed", "real"] as const).map((side) => (
                <div key={side}>
                  <h2 class="label">{side === "real" ? "The real queue" : "This queue"}</h2>
                  <DesignSql challenge={incident} side={side} marked />
                </div>
              ))}
              <Onward place={place} primary />
            </>
          ) : (
            <>
              <Steps moment={run.moment} controls={controls} />
              <Hints hints={incident.hints} last="Show the flaw" onLast={() => setClosed("told")} />
              <a class="link" href={place.next}>
                Skip this incident
              </a>
            </>
          )}
        </div>
      </div>
    </Theatre>
  );
}

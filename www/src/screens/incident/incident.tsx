// The incident screen plays a run on a flawed design. The learner must find the flawed statement.

import { useContext, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Incident, TracedStatement } from "#engine";
import { Hints } from "../../course/hints.tsx";
import { ActivityLabel, NextButton, useActivity } from "../../course/navigation.tsx";
import { useAnswerSeen } from "../../course/progress.ts";
import { FollowedPlan } from "../../course/workshop-plan.ts";
import { DesignSql } from "../../player/design-sql.tsx";
import { Player } from "../../player/player.tsx";
import { forkToSandbox, runOf } from "../../player/start.ts";
import { Steps } from "../../player/steps.tsx";
import { useControls } from "../../player/use-controls.ts";
import { type Run, useRun } from "../../player/use-run.ts";
import { href, linkTo, type Route, useAddress, useTitle } from "../../route.ts";
import { ErrorPage } from "../../ui/error-page.tsx";
import { Prose } from "../../ui/prose.tsx";
import { useFocusFallback } from "../../ui/use-focus-fallback.ts";

export function IncidentScreen({ incident, route }: { incident: Incident; route: Route }) {
  const { name, script, show } = incident;
  const source = useMemo(
    () => ({ ...runOf(`incident:${name}`, script, show), step: route.step, beat: route.beat }),
    [incident, route],
  );
  const { run, error } = useRun(source);
  useTitle(incident.title);
  if (error) return <ErrorPage title="This incident could not run" cause={error} />;
  return run ? <IncidentPlayer {...{ incident, run }} /> : null;
}

function IncidentPlayer({ incident, run }: { incident: Incident; run: Run }) {
  const id = `incident=${incident.name}`;
  const [ruledOut, setRuledOut] = useState<TracedStatement[]>([]);
  const [found, setFound] = useState(false);
  const [told, tell] = useAnswerSeen(id);
  const navigation = useActivity(id, found);
  const outcome = navigation.done ? "found" : told ? "told" : undefined;
  const controls = useControls(run.cursor, run.moment, navigation);
  const { step, beat } = run.saved;
  const place = { incident: incident.name, step, beat, plan: useContext(FollowedPlan) };
  useAddress(() => href(place), [step, beat]);
  const verdict = useFocusFallback<HTMLDivElement>();
  // The verdict is scrolled into view, because on a phone it is far above the statement.
  useLayoutEffect(() => verdict.current?.scrollIntoView({ block: "nearest" }), [outcome]);
  const suspect = (statement: TracedStatement) =>
    statement.flawed ? setFound(true) : setRuledOut([...ruledOut, statement]);
  return (
    <Player
      {...{ run, controls }}
      kind="incident"
      address={linkTo(id)}
      onFork={forkToSandbox(run.saved, place)}
      flawSearch={{ ruledOut, solved: outcome !== undefined, suspect }}
    >
      <div class="side">
        <div class="intro">
          <ActivityLabel activity={navigation.activity} touched={ruledOut.length > 0} />
          <h1>{incident.title}</h1>
          {!outcome && <Prose text={incident.report} />}
          <div
            class={navigation.done ? "goal good" : "goal"}
            role="status"
            ref={outcome ? verdict : null}
            tabIndex={-1}
          >
            <b>
              {outcome === "found"
                ? "You found the bug"
                : outcome
                  ? "The bug"
                  : "One SQL statement has a bug. Find it."}
            </b>
            {!outcome &&
              "Step through the run. Open the statement that you suspect, and press “This is the bug”."}
          </div>
        </div>
        <div class="side-body">
          {outcome ? (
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
              <div class="side-foot">
                <NextButton navigation={navigation} primary />
              </div>
            </>
          ) : (
            <>
              <Steps moment={run.moment} controls={controls} />
              <Hints hints={incident.hints} last="Show the bug" onLast={tell} />
              <a class="link" href={navigation.next}>
                Skip this incident
              </a>
            </>
          )}
        </div>
      </div>
    </Player>
  );
}

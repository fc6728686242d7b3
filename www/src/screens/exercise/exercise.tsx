// Implement: the learner writes an answer, and the stage shows what the judge found.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Exercise, Finding } from "#engine";
import { GuardEditor, TableEditor } from "./answer-editors.tsx";
import "./exercise.css";
import { Hints } from "../../course/hints.tsx";
import { Onward, StopLabel, useStop } from "../../course/navigation.tsx";
import { History } from "../../notebook/saved-text.tsx";
import { useDraft } from "../../notebook/use-draft.ts";
import { useEntry } from "../../notebook/use-entry.ts";
import { Theatre } from "../../player/player.tsx";
import { forkToSandbox, runOf } from "../../player/start.ts";
import { useControls } from "../../player/use-controls.ts";
import { type Run, useRun } from "../../player/use-run.ts";
import { useTitle } from "../../route.ts";
import type { SavedRun } from "../../share/link.ts";
import { Prose } from "../../ui/prose.tsx";
import { useHeir } from "../../ui/use-focus-fallback.ts";
import { RulingView } from "./ruling.tsx";
import { useJudge } from "./use-judge.ts";

export function Implement({ exercise }: { exercise: Exercise }) {
  const id = `exercise=${exercise.name}`;
  const [kept, keep] = useEntry("answer", id);
  const draft = useDraft(keep);
  const answer = draft.text ?? kept ?? exercise.draft;
  const [hearing, judge] = useJudge(exercise.name);
  const judgement = hearing?.judgement;
  const right = judgement?.ruling === "right";
  const place = useStop(id, right);
  const [picked, pick] = useState<Finding>();
  const shown = judgement?.findings.find((finding) => finding === picked) ?? judgement?.findings[0];
  // The real queue's trace would give the answer away.
  const drafted = exercise.form.kind === "guard" ? `${exercise.name}:${exercise.draft}` : "real";
  const design = judgement?.ruling ? judgement.design : drafted;
  const source = useMemo(
    () => runOf(design, shown?.script ?? exercise.script, exercise.show),
    [design, shown, exercise],
  );
  const { run } = useRun(source);
  useTitle(exercise.title);
  const outcome = useHeir<HTMLDivElement>();
  useLayoutEffect(() => {
    if (judgement?.ruling || hearing?.error) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [hearing]);
  const replace = (answer: string) => {
    draft.flush();
    keep(answer);
    judge(answer);
  };
  const editing = { exercise, answer, onChange: draft.type };
  return (
    run && (
      <Bench run={run} id={id}>
        <div class="side">
          <div class="intro">
            <StopLabel stop={place.stop} />
            <h1>{exercise.title}</h1>
            <Prose text={exercise.task} />
          </div>
          <div class="side-body">
            <form
              class="attempt"
              onSubmit={(event) => {
                event.preventDefault();
                replace(answer);
              }}
            >
              {exercise.form.kind === "guard" ? (
                <GuardEditor {...editing} blank={exercise.form} />
              ) : (
                <TableEditor {...editing} />
              )}
              <button type="submit" class={right ? "button" : "button primary"}>
                Judge it
              </button>
            </form>
            <div class="attempt" ref={outcome} tabIndex={-1}>
              <RulingView
                {...{ hearing, shown }}
                outdated={hearing?.answer !== answer}
                onShow={pick}
              />
              {right && (
                <>
                  <section class="explanation">
                    <Prose text={exercise.explanation} />
                  </section>
                  <Onward place={place} primary />
                </>
              )}
            </div>
            {!right && (
              <>
                <Hints
                  hints={exercise.hints}
                  last="Show an answer"
                  onLast={() => replace(exercise.answer)}
                />
                <a class="link" href={place.next}>
                  Skip this exercise
                </a>
              </>
            )}
            <History kind="answer" id={id} onRestore={replace} />
          </div>
        </div>
      </Bench>
    )
  );
}

function Bench({
  run,
  id,
  children,
}: {
  run: Run<SavedRun>;
  id: string;
  children: ComponentChildren;
}) {
  const controls = useControls(run.cursor, run.moment);
  return (
    <Theatre
      {...{ run, controls }}
      kind="exercise"
      address={`#${id}`}
      onFork={forkToSandbox(run.saved)}
    >
      {children}
    </Theatre>
  );
}

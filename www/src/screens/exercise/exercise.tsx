// The exercise screen: the learner writes an answer, and the stage shows what the judge found.

import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Exercise, Exhibit } from "#engine";
import { GuardEditor, TableEditor } from "./answer-editors.tsx";
import "./exercise.css";
import { Hints } from "../../course/hints.tsx";
import {
  ActivityLabel,
  type Navigation,
  NextButton,
  useActivity,
} from "../../course/navigation.tsx";
import { useAnswerSeen } from "../../course/progress.ts";
import { FollowedPlan } from "../../course/workshop-plan.ts";
import { VersionHistory } from "../../notebook/saved-text.tsx";
import { useDraft } from "../../notebook/use-draft.ts";
import { useEntry } from "../../notebook/use-entry.ts";
import { Player } from "../../player/player.tsx";
import { forkToSandbox, runOf } from "../../player/start.ts";
import { useControls } from "../../player/use-controls.ts";
import { type Run, useRun } from "../../player/use-run.ts";
import { linkTo, useTitle } from "../../route.ts";
import { Prose } from "../../ui/prose.tsx";
import { useFocusFallback } from "../../ui/use-focus-fallback.ts";
import { RulingView } from "./ruling.tsx";
import { useJudge } from "./use-judge.ts";

export function ExerciseScreen({ exercise }: { exercise: Exercise }) {
  const id = `exercise=${exercise.name}`;
  const [stored, store] = useEntry("answer", id);
  const draft = useDraft(store);
  const [edited, setEdited] = useState(false);
  const answer = draft.text ?? stored ?? (edited ? "" : exercise.draft);
  const [submission, judge] = useJudge(exercise.name);
  const judgement = submission?.judgement;
  const right = judgement?.ruling === "right";
  const [seen, see] = useAnswerSeen(id);
  const given = seen && submission?.answer === exercise.answer;
  const navigation = useActivity(id, right && !given);
  const explained = right || navigation.done;
  // A solved exercise reopens with its ruling.
  useLayoutEffect(() => {
    if (navigation.done) judge(answer);
  }, []);
  const [picked, pick] = useState<Exhibit>();
  const shown = judgement?.findings.find((finding) => finding === picked) ?? judgement?.findings[0];
  // A guard exercise starts on the draft's SQL, because the real queue's SQL contains the answer.
  const drafted = exercise.form.kind === "guard" ? `${exercise.name}:${exercise.draft}` : "real";
  const design = judgement?.ruling ? judgement.design : drafted;
  const source = useMemo(
    () => runOf(design, shown?.script ?? exercise.script, exercise.show),
    [design, shown, exercise],
  );
  const { run } = useRun(source);
  useTitle(exercise.title);
  const outcome = useFocusFallback<HTMLDivElement>();
  useLayoutEffect(() => {
    if (judgement?.ruling || submission?.error)
      outcome.current?.scrollIntoView({ block: "nearest" });
  }, [submission]);
  const replace = (answer: string) => {
    draft.flush();
    store(answer);
    judge(answer);
  };
  const showAnswer = () => {
    see();
    replace(exercise.answer);
  };
  const onChange = (typed: string) => {
    setEdited(true);
    draft.type(typed);
  };
  const editing = { exercise, answer, onChange };
  return (
    run && (
      <ExercisePlayer {...{ run, exercise, navigation }}>
        <div class="side">
          <div class="intro">
            <ActivityLabel activity={navigation.activity} />
            <h1>{exercise.title}</h1>
            <Prose text={exercise.task} />
          </div>
          <div class="side-body">
            <form
              class="answer-section"
              onFocusOut={draft.flush}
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
                Check my answer
              </button>
            </form>
            <div class="answer-section" ref={outcome} tabIndex={-1}>
              <RulingView
                {...{ submission, shown }}
                outdated={submission?.answer !== answer}
                onShow={pick}
              />
              {right && !navigation.done && (
                <p class="quiet">
                  This answer was shown to you, so the step is not marked as done. Write your own,
                  or press “Start again”.
                </p>
              )}
              {explained && (
                <section class="explanation">
                  <Prose text={exercise.explanation} />
                </section>
              )}
            </div>
            {!explained && (
              <>
                <Hints hints={exercise.hints} last="Show an answer" onLast={showAnswer} />
                <a class="link" href={navigation.next}>
                  Skip this exercise
                </a>
              </>
            )}
            <VersionHistory kind="answer" id={id} onRestore={replace} />
            {explained && (
              <div class="side-foot">
                <NextButton navigation={navigation} primary />
              </div>
            )}
          </div>
        </div>
      </ExercisePlayer>
    )
  );
}

function ExercisePlayer({
  run,
  exercise,
  navigation,
  children,
}: {
  run: Run;
  exercise: Exercise;
  navigation: Navigation;
  children: ComponentChildren;
}) {
  const controls = useControls(run.cursor, run.moment, navigation);
  const place = { exercise: exercise.name, plan: useContext(FollowedPlan) };
  return (
    <Player
      {...{ run, controls }}
      kind="exercise"
      address={linkTo(navigation.activity.id)}
      onFork={forkToSandbox(run.saved, place)}
    >
      {children}
    </Player>
  );
}

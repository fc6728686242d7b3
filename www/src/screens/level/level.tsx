// The screen of a level: the learner writes a handler, and watches how the judge breaks it.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { defaultKeymap, editHistory, editorCommands } from "prism-code-editor/commands";
import "prism-code-editor/languages/clike";
import type { Level } from "#engine";
import {
  ActivityLabel,
  NextButton,
  useActivity,
  usePresenterKey,
} from "../../course/navigation.tsx";
import { useAnswerSeen } from "../../course/progress.ts";
import { CodeEditor } from "../../editor/code-editor.tsx";
import { VersionHistory } from "../../notebook/saved-text.tsx";
import { useDraft } from "../../notebook/use-draft.ts";
import { useEntry } from "../../notebook/use-entry.ts";
import { runOf } from "../../player/start.ts";
import { useRun } from "../../player/use-run.ts";
import { href, type Route, useTitle } from "../../route.ts";
import { useShareTarget } from "../../session.ts";
import { ErrorPage } from "../../ui/error-page.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { Answers, Api, Story } from "./brief.tsx";
import { FaultPicker } from "./fault-picker.tsx";
import { linesOfWorkers, RunView, StepNote } from "./run-view.tsx";
import { type SharedCode, useCodeAddress, useSharedCode } from "./shared-code.ts";
import { Ship } from "./ship.tsx";
import { type Trial, useJudging } from "./use-judging.ts";
import { VerdictView } from "./verdict.tsx";
import "./level.css";

const [STORY, API, RUN, ANSWERS] = ["The task", "API", "The run", "Explanation"];

/** Tab moves the focus, as it does everywhere else on the page. Ctrl+Enter asks the judge. */
const KEYS = Object.fromEntries(
  Object.entries(defaultKeymap).filter(([key]) => !/Tab|Mod\+Enter|\+m$/i.test(key)),
);
const extensions = () => [editorCommands(KEYS), editHistory()];

export function LevelScreen({ level, route }: { level: Level; route: Route }) {
  const shared = useSharedCode(route.code);
  useTitle(level.title);
  if (shared instanceof Error)
    return <ErrorPage title="This link cannot be opened" cause={shared.message} />;
  return shared === undefined ? null : <Workbench {...{ level, shared }} plan={route.plan} />;
}

function Workbench({
  level,
  shared,
  plan,
}: {
  level: Level;
  shared: SharedCode | null;
  plan: string | null;
}) {
  const id = `handler=${level.name}`;
  const [stored, store] = useEntry("answer", id);
  const draft = useDraft(store);
  // A link's code is shown in place of the learner's own, and is saved only once they change it.
  const [borrowed, setBorrowed] = useState(shared?.code);
  const [emptied, setEmptied] = useState(false);
  const code = borrowed ?? draft.text ?? stored ?? (emptied ? "" : level.starter);
  const [judged, start] = useJudging(level.name);
  const verdict = judged ? judged.verdict : (shared?.failure ?? undefined);
  const outdated = (judged?.trial ?? shared)?.code !== code;
  const busy = judged !== undefined && !judged.verdict && !judged.error;
  const faults = judged && "faults" in judged.trial ? judged.trial.faults : 0;
  const won = faults > 0 && verdict?.ruling === "right";
  const [seen, see] = useAnswerSeen(id);
  const isOwn = borrowed === undefined && !(seen && judged?.trial.code === level.javascript);
  const navigation = useActivity(id, won && isOwn && !outdated);
  useShareTarget(useCodeAddress(level.name, code, outdated ? undefined : verdict));

  const source = useMemo(
    () => runOf("real", verdict?.script ?? level.start, level.show),
    [verdict, level],
  );
  const loaded = useRun(source).run;
  const run =
    verdict &&
    loaded?.source === source &&
    loaded.moment.overview.steps.length === verdict.notes.length
      ? loaded
      : undefined;
  const [picked, setTab] = useState(shared?.failure ? RUN : STORY);
  const tabs = [
    STORY,
    API,
    ...(verdict || busy ? [RUN] : []),
    ...(won || navigation.done ? [ANSWERS] : []),
  ];
  const tab = tabs.includes(picked) ? picked : STORY;
  useEffect(() => {
    if (judged?.verdict && judged.verdict.ruling !== "error") setTab(won ? ANSWERS : RUN);
  }, [judged?.verdict]);
  const outcome = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (judged?.verdict) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [judged?.verdict]);

  const takeOver = () => {
    if (borrowed !== undefined) history.replaceState(null, "", href({ handler: level.name, plan }));
    setBorrowed(undefined);
  };
  const type = (typed: string) => {
    takeOver();
    setEmptied(typed === "");
    draft.type(typed);
  };
  const replace = (next: string) => {
    takeOver();
    draft.flush();
    store(next);
  };
  const judge = (trial: Trial) => {
    draft.flush();
    start(trial);
  };
  const showAnswer = () => {
    see();
    replace(level.javascript);
    judge({ code: level.javascript, faults: 2 });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) judge({ code, faults: 2 });
  };
  const watching = tab === RUN && run && verdict;
  const note = watching && verdict.notes[run.moment.step - 1];
  const blamed = judged?.verdict?.ruling === "error" && judged.verdict.line;
  const marks = outdated
    ? []
    : blamed
      ? [{ line: blamed }]
      : watching
        ? linesOfWorkers(run.moment, verdict.notes)
        : [];
  return (
    <main class={tab === RUN ? "level watching" : "level"}>
      <div class="intro">
        <ActivityLabel activity={navigation.activity} />
        <h1>{level.title}</h1>
        {tab === STORY && (
          <button
            type="button"
            class="button to-code"
            onClick={() => document.querySelector(".workbench")?.scrollIntoView()}
          >
            <Icon name="down" />
            Go to the code
          </button>
        )}
      </div>
      <section
        class="workbench"
        aria-label="Your code"
        onFocusOut={draft.flush}
        onKeyDown={onKeyDown}
      >
        {borrowed !== undefined && (
          <p class="goal refused">
            This code comes from a link.{" "}
            {judged ? "" : "It has not run, and will run only if you ask. "}
            <a href={href({ handler: level.name, plan })}>Go to my own code</a>
          </p>
        )}
        <CodeEditor
          label="Your handler"
          language="javascript"
          value={code}
          onInput={type}
          wraps
          {...{ marks, extensions }}
        />
        {note && <StepNote note={note} />}
        <div class="row-of-buttons">
          <button
            type="button"
            class={won && !outdated ? "button" : "button primary"}
            aria-keyshortcuts="Control+Enter"
            onClick={() => judge({ code, faults: 2 })}
          >
            Try to break it
          </button>
          {busy && (
            <button type="button" class="button" onClick={() => start(undefined)}>
              Stop
            </button>
          )}
          {won && !outdated && faults < 3 && (
            <button type="button" class="button" onClick={() => judge({ code, faults: 3 })}>
              Try three faults
            </button>
          )}
          {(won || navigation.done) && (
            <NextButton navigation={navigation} primary={won && !outdated} />
          )}
        </div>
        <div ref={outcome}>
          <VerdictView {...{ judged, verdict, outdated }} />
          {won && !navigation.done && !outdated && (
            <p class="quiet">This code was given to you, so the level is not marked as done.</p>
          )}
        </div>
        {/* A link's code would run with the learner's own rights, so it is not offered. */}
        {won && !outdated && borrowed === undefined && <Ship {...{ level, code }} />}
        <FaultPicker
          verdict={outdated ? undefined : judged?.verdict}
          onRun={(plan) => judge({ code, plan })}
        />
        <div class="earlier-code">
          <VersionHistory kind="answer" id={id} onRestore={replace} />
        </div>
      </section>
      <div class="level-panel">
        <Tabs label="Beside your code" names={tabs} current={tab} onPick={setTab} />
        {tab === STORY && <Story level={level} onShowAnswer={showAnswer} />}
        {tab === API && <Api level={level} />}
        {tab === ANSWERS && <Answers level={level} chapter={navigation.activity.chapter} />}
        {watching ? <RunView {...{ run, verdict }} /> : <PresenterKeys navigation={navigation} />}
      </div>
    </main>
  );
}

/** A run has its own use for a presenter's keys, so these apply only while none is shown. */
function PresenterKeys({ navigation }: { navigation: Parameters<typeof usePresenterKey>[0] }) {
  usePresenterKey(navigation);
  return null;
}

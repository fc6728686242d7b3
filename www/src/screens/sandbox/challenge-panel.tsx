// The sandbox's left column on a flawed design, where the learner tries to break an invariant.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Challenge } from "#engine";
import { Hints } from "../../course/hints.tsx";
import { ActivityLabel, NextButton, useActivity } from "../../course/navigation.tsx";
import { SyntaxReference } from "../../editor/syntax-reference.tsx";
import { useSession } from "../../session.ts";
import { Icon } from "../../ui/icon.tsx";
import { Prose } from "../../ui/prose.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { useFocusFallback } from "../../ui/use-focus-fallback.ts";
import { DesignPicker } from "./design-picker.tsx";
import { Downloads } from "./downloads.tsx";
import type { PanelProps } from "./sandbox-panel.tsx";
import { Search } from "./search.tsx";

const [TASK, SCRIPT] = ["Challenge", "Script"];

interface Props extends PanelProps {
  challenge: Challenge;
  refusals: number;
  setComparing(on: boolean): void;
}

export function ChallengePanel({ challenge, run, script, typed, setComparing, ...props }: Props) {
  const { invariants } = useSession().catalogue;
  const [tab, setTab] = useState(TASK);
  useLayoutEffect(() => {
    if (script.error) setTab(SCRIPT);
  }, [script.error, props.refusals]);
  const [step, violation] = run.moment.overview.broken ?? [];
  // A failure from a link, from the search or from the solution does not solve the challenge.
  const solved = violation !== undefined && run.source.own === true;
  const navigation = useActivity(`design=${challenge.name}`, solved);
  const fallback = useFocusFallback();
  const start = `${challenge.start}\n`;
  const showFailure = (failure: string) => script.replace(failure, { own: false });
  // A script that lacks a line of the challenge's start is the user's own story on this design.
  const lines = new Set(typed.script.split("\n").map((line) => line.trim().replaceAll('"', "")));
  const isOwnStory = challenge.start
    .split("\n")
    .some((line) => !lines.has(line.replaceAll('"', "")));
  const comparing = typed.compare;
  return (
    <div class="side">
      <div class="intro">
        <ActivityLabel activity={navigation.activity} touched={typed.script !== start} />
        <h1>{challenge.title}</h1>
        {typed.caption && <blockquote>{typed.caption}</blockquote>}
        {!violation && <Prose text={challenge.story} />}
        <div class={`goal ${violation ? "good" : ""}`} role="status">
          <b>{violation ? `This rule is broken at step ${step}:` : "Break this rule"}</b>
          {new Map(invariants).get(violation?.invariant ?? challenge.breaks)}.
        </div>
      </div>
      <div class="side-body">
        <Tabs label="Challenge or script" names={[TASK, SCRIPT]} current={tab} onPick={setTab} />
        {tab === SCRIPT ? (
          <>
            {props.editor}
            <SyntaxReference />
            <Downloads typed={typed} moment={run.moment} />
          </>
        ) : violation || navigation.done ? (
          <section class="explanation" ref={fallback} tabIndex={-1}>
            {!violation && <h2 class="label">You have broken this design before</h2>}
            <Prose text={challenge.explanation} />
          </section>
        ) : (
          <>
            <p class="quiet aside">Press the buttons in the diagram, in any order.</p>
            <Hints
              hints={challenge.hints}
              last="Show a solution"
              onLast={() => showFailure(`${start}${challenge.solution}\n`)}
            />
          </>
        )}
        <button
          type="button"
          class={`button ${violation && !comparing ? "primary" : ""}`}
          aria-pressed={comparing}
          onClick={() => setComparing(!comparing)}
        >
          <Icon name="compare" />
          Compare with the real design
        </button>
        <Search
          subject={
            isOwnStory
              ? { script: typed.script, seed: typed.seed, design: typed.design }
              : { challenge: challenge.name }
          }
          onFound={(found) =>
            isOwnStory ? script.showFailure(found.script) : showFailure(found.script)
          }
        />
        {props.failure}
        {props.waysBack}
        <div class="row-of-buttons">
          <DesignPicker script={script} />
          <NextButton navigation={navigation} />
        </div>
      </div>
    </div>
  );
}

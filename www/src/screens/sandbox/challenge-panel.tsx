// The sandbox's left column on a flawed design, where the learner tries to break an invariant.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Challenge } from "#engine";
import { Hints } from "../../course/hints.tsx";
import { ActivityLabel, NextButton, useActivity } from "../../course/navigation.tsx";
import type { Run } from "../../player/use-run.ts";
import { useSession } from "../../session.ts";
import { Icon } from "../../ui/icon.tsx";
import { Prose } from "../../ui/prose.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { useFocusFallback } from "../../ui/use-focus-fallback.ts";
import { Downloads } from "./downloads.tsx";
import { Search } from "./search.tsx";

const [TASK, SCRIPT] = ["Challenge", "Script"];

interface Props {
  challenge: Challenge;
  run: Run;
  editor: ComponentChildren;
  comparing: boolean;
  setComparing(on: boolean): void;
  onReplace(script: string): void;
}

export function ChallengePanel({
  challenge,
  run,
  editor,
  comparing,
  setComparing,
  onReplace,
}: Props) {
  const { invariants } = useSession().catalogue;
  const [tab, setTab] = useState(TASK);
  const [step, violation] = run.moment.overview.broken ?? [];
  const navigation = useActivity(`design=${challenge.name}`, violation !== undefined);
  const fallback = useFocusFallback();
  const startOver = () => {
    setComparing(false);
    onReplace(`${challenge.start}\n`);
  };
  return (
    <div class="side">
      <div class="intro">
        <ActivityLabel activity={navigation.activity} />
        <h1>{challenge.title}</h1>
        {run.saved.caption && <blockquote>{run.saved.caption}</blockquote>}
        {!violation && <Prose text={challenge.story} />}
        <div class={`goal ${violation ? "good" : ""}`} role="status">
          <b>{violation ? `Broken at step ${step}. No longer true:` : "Make this untrue"}</b>
          {new Map(invariants).get(violation?.invariant ?? challenge.breaks)}.
        </div>
      </div>
      <div class="side-body">
        <Tabs label="Challenge or script" names={[TASK, SCRIPT]} current={tab} onPick={setTab} />
        {tab === SCRIPT ? (
          <>
            {editor}
            <Downloads run={run.saved} />
          </>
        ) : violation ? (
          <section class="explanation" ref={fallback} tabIndex={-1}>
            <Prose text={challenge.explanation} />
          </section>
        ) : (
          <>
            <p class="quiet aside">Use the buttons on the stage, in any order.</p>
            <Hints
              hints={challenge.hints}
              last="Show a solution"
              onLast={() => onReplace(`${challenge.start}\n${challenge.solution}\n`)}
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
          Same moves on the real design
        </button>
        <Search design={challenge.name} onFound={onReplace} />
        <div class="row-of-buttons">
          <button type="button" class="button" onClick={startOver}>
            <Icon name="again" />
            Start over
          </button>
          <NextButton navigation={navigation} />
        </div>
      </div>
    </div>
  );
}

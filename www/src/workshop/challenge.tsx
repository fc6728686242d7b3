import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Challenge } from "#engine";
import { Icon } from "../parts/icon.tsx";
import { Line, Prose } from "../parts/prose.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { href } from "../route.ts";
import type { Run } from "../run/use-run.ts";
import { useSession } from "../session.ts";
import type { SavedRun } from "../share/link.ts";
import { Downloads } from "./downloads.tsx";
import { Search } from "./search.tsx";
import "./workshop.css";

const [TASK, SCRIPT] = ["Challenge", "Script"];

interface Props {
  challenge: Challenge;
  run: Run<SavedRun>;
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
  const { challenges, invariants } = useSession().catalogue;
  const [tab, setTab] = useState(TASK);
  const [hints, setHints] = useState(0);
  const place = challenges.indexOf(challenge);
  const next = challenges[place + 1];
  const [step, violation] = run.moment.overview.broken ?? [];
  const startOver = () => {
    setComparing(false);
    onReplace(`${challenge.start}\n`);
  };
  return (
    <div class="side">
      <div class="intro">
        <span class="label">
          Break it · {place + 1} of {challenges.length}
        </span>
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
          <section class="explanation">
            <Prose text={challenge.explanation} />
          </section>
        ) : (
          <section class="hints">
            <p class="quiet">Use the buttons on the stage, in any order.</p>
            {challenge.hints.slice(0, hints).map((hint) => (
              <p key={hint} class="hint">
                <Line text={hint} />
              </p>
            ))}
            <button
              type="button"
              class="button"
              onClick={() =>
                hints < challenge.hints.length
                  ? setHints(hints + 1)
                  : onReplace(`${challenge.start}\n${challenge.solution}\n`)
              }
            >
              {hints === 0
                ? "Give me a hint"
                : hints < challenge.hints.length
                  ? "Another hint"
                  : "Show a solution"}
            </button>
          </section>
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
          {next && (
            <a class="button" href={href({ design: next.name })}>
              Next design
              <Icon name="forward" />
            </a>
          )}
        </div>
      </div>
    </div>
  );
}

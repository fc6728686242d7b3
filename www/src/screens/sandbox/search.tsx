// The "Find a failure" button, and what the search has found or has covered.

import { useState } from "preact/hooks";
import type { Counterexample, Progress } from "#engine";
import { Dialog } from "../../ui/dialog.tsx";
import { Icon } from "../../ui/icon.tsx";
import { TextWithCode } from "../../ui/prose.tsx";
import { type Subject, useSearch } from "./use-search.ts";
import "./search.css";

const count = (number: number) => number.toLocaleString("en");

function report(progress: Progress, running: boolean, subject: Subject): string {
  const { violation, as_written, exhausted, finished, depth, arenas } = progress;
  const states = `${count(progress.states)} states`;
  if (as_written) return "Your script fails as it is written.";
  if (violation && "challenge" in subject)
    return `The search tried ${states}, and loaded the shortest failure from this start.`;
  if (violation)
    return `The search found a failure after ${states}. No run with fewer moves fails.`;
  if (exhausted && arenas.length > 0)
    return `Your script has no steps, so the search tried the queue alone. It found no failure in ${states}.`;
  if (exhausted) return `The search found no failure in any of ${states}.`;
  const tried = `No run of up to ${depth} moves fails`;
  if (running) return `Searching: ${states} so far. ${tried}.`;
  return `The search stopped ${finished ? "at its limit, " : ""}after ${states}. ${tried}. Longer runs were not all tried.`;
}

export function Search({
  subject,
  onFound,
}: {
  subject: Subject;
  onFound(found: Counterexample): void;
}) {
  const { running, progress, milliseconds, error, toggle } = useSearch(subject, onFound);
  const [detailed, setDetailed] = useState(false);
  return (
    <div class="search">
      <button type="button" class="button" onClick={toggle}>
        <Icon name={running ? "pause" : "search"} />
        {running ? "Stop" : "Find a failure"}
      </button>
      <p class="quiet" data-transitions={progress?.transitions} data-milliseconds={milliseconds}>
        <span role="status" aria-busy={running}>
          {progress && report(progress, running, subject)}
          {error && <TextWithCode text={`The script cannot be searched: ${error}`} />}
        </span>{" "}
        {progress && !progress.as_written && (
          <button type="button" class="link" onClick={() => setDetailed(true)}>
            What was tried
          </button>
        )}
      </p>
      {detailed && progress && <Coverage progress={progress} onClose={() => setDetailed(false)} />}
    </div>
  );
}

function Coverage({ progress, onClose }: { progress: Progress; onClose(): void }) {
  return (
    <Dialog title="What was tried" onClose={onClose}>
      <div class="arenas">
        <p>
          The search runs the real SQL, and tries the shortest runs first. It has made{" "}
          {count(progress.transitions)} moves, and has tried {progress.exhausted ? "all" : "a part"}{" "}
          of the runs within these bounds. It says nothing about other runs.
        </p>
        <ul>
          {progress.coverage.map((bound) => (
            <li key={bound}>
              <TextWithCode text={bound} />
            </li>
          ))}
        </ul>
        {progress.arenas.map(({ arena, states, exhausted, not_reached }) => (
          <details key={arena.name}>
            <summary>
              <b>{arena.bounds}</b>
              <span class="quiet">
                {count(states)} states{exhausted && ", all tried"}
              </span>
              <span class="reached">
                {arena.sometimes.map((outcome) => (
                  <span
                    key={outcome}
                    class={`status ${not_reached.includes(outcome) ? "quiet" : "good"}`}
                  >
                    <Icon name={not_reached.includes(outcome) ? "dot" : "check"} />
                    <span class="visually-hidden">
                      {not_reached.includes(outcome) ? "not reached: " : "reached: "}
                    </span>
                    {outcome}
                  </span>
                ))}
              </span>
            </summary>
            <pre>{`${arena.start}\n# then, in any order:\n${arena.moves}`}</pre>
          </details>
        ))}
      </div>
    </Dialog>
  );
}

// The "Find a failure" button. The engine searches in slices, so that it can report progress and be
// stopped.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Progress } from "#engine";
import { useSession } from "../../session.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Icon } from "../../ui/icon.tsx";
import "./search.css";

const STATES_PER_SLICE = 40;

const count = (number: number) => number.toLocaleString("en");

function report(
  { states, finished, violation, depth }: Progress,
  running: boolean,
  milliseconds: number,
): string {
  const effort = `${count(states)} states, ${(milliseconds / 1000).toFixed(1)} s`;
  if (violation) return `Loaded the shortest failure: ${effort}.`;
  if (finished) return `No violation: ${effort}.`;
  return `${running ? "Searching" : "Stopped"}, ${(depth ?? 0) + 1} moves deep: ${effort}.`;
}

export function Search({ design, onFound }: { design: string; onFound(script: string): void }) {
  const { engine } = useSession();
  const [state, setState] = useState<{ progress: Progress; milliseconds: number }>();
  const [running, setRunning] = useState(false);
  const [detailed, setDetailed] = useState(false);
  const found = useRef(onFound);
  found.current = onFound;
  useEffect(() => {
    if (!running) return;
    let active = true;
    const search = async () => {
      const start = performance.now();
      await engine.ask("startSearch", design);
      while (active) {
        const progress = await engine.ask("continueSearch", STATES_PER_SLICE);
        if (!active) return;
        setState({ progress, milliseconds: performance.now() - start });
        if (!progress.finished) continue;
        setRunning(false);
        return progress.violation ? found.current(progress.violation.script) : setDetailed(true);
      }
    };
    search();
    return () => {
      active = false;
    };
  }, [engine, design, running]);
  return (
    <div class="search">
      <button type="button" class="button" onClick={() => setRunning(!running)}>
        <Icon name={running ? "pause" : "search"} />
        {running ? "Stop" : "Find a failure"}
      </button>
      {state && (
        <p
          class="quiet"
          data-transitions={state.progress.transitions}
          data-milliseconds={state.milliseconds}
        >
          <span role="status" aria-busy={running}>
            {report(state.progress, running, state.milliseconds)}
          </span>{" "}
          <button type="button" class="link" onClick={() => setDetailed(true)}>
            What was tried
          </button>
        </p>
      )}
      {detailed && state && (
        <SearchDetails progress={state.progress} onClose={() => setDetailed(false)} />
      )}
    </div>
  );
}

function SearchDetails({ progress, onClose }: { progress: Progress; onClose(): void }) {
  const clean = progress.finished && !progress.violation;
  return (
    <Dialog
      title={clean ? `No violation in ${count(progress.states)} states` : "What was tried"}
      onClose={onClose}
    >
      <div class="arenas">
        <p class="quiet">
          The search runs the real SQL on every order of moves within these bounds, shortest first,
          and checks every invariant: {count(progress.transitions)} transitions so far. It says
          nothing about runs beyond them. A check mark marks an outcome that some run reached, which
          shows that the search got to the hard cases.
        </p>
        {progress.arenas.map(({ arena, states, exhausted, not_reached }) => (
          <details key={arena.name}>
            <summary>
              <b>{arena.bounds}</b>
              <span class="quiet">
                {count(states)} states{exhausted && ", exhausted"}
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

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Beat } from "#engine";
import type { Moment } from "../stage/moment.ts";
import { Icon } from "../ui/icon.tsx";
import { SqlText } from "../ui/sql-text.tsx";
import { Term } from "../ui/term.tsx";
import { Rows } from "./rows.tsx";
import type { PlaybackControls } from "./use-controls.ts";
import "./sql-panel.css";
import { useSession } from "../session.ts";
import type { OnFork } from "./start.ts";

/** Every command runs these statements, so each is collapsed to one line at first. */
const ROUTINE = ["begin", "begin_read", "read_clock", "store_clock", "commit"];

/** These statements look for tasks whose time is up. They stay collapsed unless they find one. */
const SWEEPS = ["overdue", "overdue_of_tenant", "fallen_due"];

/**
 * Picks the statements to expand: the known flaw, the fence and every write. If nothing was
 * written, it picks the read that decided the reply.
 */
function keyStatements(beats: Beat[], flawIsKnown: boolean): Beat[] {
  const own = beats.filter(
    ({ name, returned }) =>
      !ROUTINE.includes(name) && (!SWEEPS.includes(name) || returned.length > 0),
  );
  const writes = own.some(({ changes }) => changes.length > 0);
  // When a reservation is refused, the last read only fetches the balance. `affordable` decided.
  const unaffordable = own.find(({ name, returned }) => name === "affordable" && !returned.length);
  const deciding = unaffordable ?? own.at(-1);
  const isKey = (beat: Beat) =>
    beat.name === "fence" || (writes ? beat.changes.length > 0 : beat === deciding);
  return beats.filter(
    (beat) => (beat.flawed && flawIsKnown) || (own.includes(beat) && isKey(beat)),
  );
}

/** The state of the learner's search for the flawed statement in an incident. */
export interface FlawSearch {
  solved: boolean;
  /** The statements that the learner suspected and that are not the flaw. */
  ruledOut: Beat[];
  suspect(beat: Beat): void;
}

export function SqlPanel(props: {
  moment: Moment;
  controls: PlaybackControls;
  onFork: OnFork;
  flawSearch: FlawSearch | undefined;
  titled: boolean;
}) {
  const { moment, controls } = props;
  const flawSearch = props.flawSearch?.solved ? undefined : props.flawSearch;
  const { engine, catalogue } = useSession();
  const { frame, step, beat: current, summary } = moment;
  const open = current === null ? keyStatements(frame.beats, !flawSearch) : moment.beats.slice(-1);
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const first = list.current?.querySelector<HTMLElement>(".open");
    const crashed = current === null && summary?.crash;
    list.current?.scrollTo(0, crashed ? list.current.scrollHeight : (first?.offsetTop ?? 0) - 130);
  }, [frame, current, summary]);
  const stepInside = () => {
    controls.setByStatement(true);
    controls.seek(step, 1);
  };
  const forkWithFault = async (afterStatements?: number) =>
    props.onFork(await engine.ask("forkWithMishap", step, afterStatements), step);
  return (
    <section class="sql">
      <div class="sql-title">
        <h2 class={props.titled ? "label" : "visually-hidden"}>The SQL that ran</h2>
        {!props.titled && frame.reply && summary?.verb !== "resume" && (
          <button type="button" class="button small" onClick={() => forkWithFault()}>
            Lose the reply
          </button>
        )}
        {frame.beats.length > 0 && (
          <button type="button" class="button small" onClick={stepInside}>
            <Icon name="inside" />
            Step inside
          </button>
        )}
      </div>
      <ol ref={list}>
        {frame.beats.length === 0 && (
          <li class="none quiet">
            {step === 0
              ? "Each step's statements appear here, from SQLite's own trace, with the rows that they changed."
              : "None for this step. The database learns nothing from it."}
          </li>
        )}
        {frame.beats.map((beat, index) => {
          const isOpen = open.includes(beat);
          return (
            <li
              key={`${index}${beat.name}`}
              class={isOpen ? "open" : index < moment.beats.length ? "" : "ahead"}
              aria-current={index + 1 === current && "step"}
            >
              <button
                type="button"
                title={isOpen ? undefined : beat.purpose}
                onClick={() => controls.seek(step, index + 1)}
              >
                {isOpen && <span class="purpose">{beat.purpose}</span>}
                <code class={isOpen ? "" : "clip"}>
                  <SqlText sql={beat.sql} />
                </code>
              </button>
              {isOpen && <Rows beat={beat} />}
              {isOpen && flawSearch && <SuspectButton beat={beat} flawSearch={flawSearch} />}
              {index + 1 === current && !props.flawSearch && summary?.verb !== "resume" && (
                <button
                  type="button"
                  class="button small crash-here"
                  onClick={() => forkWithFault(current)}
                >
                  <Icon name="crash" />
                  Crash here
                </button>
              )}
            </li>
          );
        })}
        {current === null && summary?.status === "crashed" && (
          <li class="died broken">
            <Icon name="crash" />
            The process dies here
          </li>
        )}
      </ol>
      <p class="engine quiet">
        SQLite {catalogue.sqlite_version} on a <Term of="simulated">simulated disk</Term>
      </p>
    </section>
  );
}

/** The same button element serves both states, so that it keeps the keyboard's focus. */
function SuspectButton({ beat, flawSearch }: { beat: Beat; flawSearch: FlawSearch }) {
  const ruledOut = !beat.flawed && flawSearch.ruledOut.some(({ sql }) => sql === beat.sql);
  return (
    <button
      type="button"
      class="button small suspect"
      aria-live="polite"
      aria-disabled={ruledOut}
      onClick={() => ruledOut || flawSearch.suspect(beat)}
    >
      <Icon name={ruledOut ? "check" : "search"} />
      {ruledOut ? "No: the real queue runs this too" : "This is the flaw"}
    </button>
  );
}

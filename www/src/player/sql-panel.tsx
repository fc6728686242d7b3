import { useLayoutEffect, useRef } from "preact/hooks";
import type { TracedStatement } from "#engine";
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
function keyStatements(statements: TracedStatement[], flawIsKnown: boolean): TracedStatement[] {
  const own = statements.filter(
    ({ name, returned }) =>
      !ROUTINE.includes(name) && (!SWEEPS.includes(name) || returned.length > 0),
  );
  const writes = own.some(({ changes }) => changes.length > 0);
  // When a reservation is refused, the last read only fetches the balance. `affordable` decided.
  const unaffordable = own.find(({ name, returned }) => name === "affordable" && !returned.length);
  const deciding = unaffordable ?? own.at(-1);
  const isKey = (statement: TracedStatement) =>
    statement.name === "fence" || (writes ? statement.changes.length > 0 : statement === deciding);
  return statements.filter(
    (statement) =>
      (statement.flawed && flawIsKnown) || (own.includes(statement) && isKey(statement)),
  );
}

/** The state of the learner's search for the flawed statement in an incident. */
export interface FlawSearch {
  solved: boolean;
  /** The statements that the learner suspected and that are not the flaw. */
  ruledOut: TracedStatement[];
  suspect(statement: TracedStatement): void;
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
  const { frame, step, statementsRun: current, summary } = moment;
  const open =
    current === null ? keyStatements(frame.statements, !flawSearch) : moment.statements.slice(-1);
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
    props.onFork(await engine.ask("forkWithFault", step, afterStatements), step);
  return (
    <section class="sql">
      <div class="sql-title">
        <h2 class={props.titled ? "label" : "visually-hidden"}>The SQL that ran</h2>
        {!props.titled && frame.reply && summary?.verb !== "resume" && (
          <button type="button" class="button small" onClick={() => forkWithFault()}>
            Lose the reply
          </button>
        )}
        {frame.statements.length > 0 && (
          <button type="button" class="button small" onClick={stepInside}>
            <Icon name="inside" />
            Step inside
          </button>
        )}
      </div>
      <ol ref={list}>
        {frame.statements.length === 0 && (
          <li class="none quiet">
            {step === 0
              ? "The SQL statements of each step appear here, with the rows that they changed. They come from SQLite's own trace."
              : "This step runs no SQL, so the database does not know about it."}
          </li>
        )}
        {frame.statements.map((statement, index) => {
          const isOpen = open.includes(statement);
          const undone = index >= (moment.rollback?.from_statement ?? Number.POSITIVE_INFINITY);
          return (
            <li
              key={`${index}${statement.name}`}
              class={isOpen ? "open" : index < moment.statements.length ? "" : "ahead"}
              aria-current={index + 1 === current && "step"}
            >
              <button
                type="button"
                title={isOpen ? undefined : statement.purpose}
                onClick={() => controls.seek(step, index + 1)}
              >
                {isOpen && <span class="purpose">{statement.purpose}</span>}
                <code class={isOpen ? "" : "clip"}>
                  <SqlText sql={statement.sql} />
                </code>
              </button>
              {isOpen && <Rows statement={statement} undone={undone} />}
              {isOpen && flawSearch && (
                <SuspectButton statement={statement} flawSearch={flawSearch} />
              )}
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
function SuspectButton({
  statement,
  flawSearch,
}: {
  statement: TracedStatement;
  flawSearch: FlawSearch;
}) {
  const ruledOut =
    !statement.flawed && flawSearch.ruledOut.some(({ sql }) => sql === statement.sql);
  return (
    <button
      type="button"
      class="button small suspect"
      aria-live="polite"
      aria-disabled={ruledOut}
      onClick={() => ruledOut || flawSearch.suspect(statement)}
    >
      <Icon name={ruledOut ? "check" : "search"} />
      {ruledOut ? "No, the real queue runs this too" : "This is the bug"}
    </button>
  );
}

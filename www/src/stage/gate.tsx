// The gate shows the checks of an `admit`. A check lights up when its SQL statement has run.

import type { TracedStatement } from "#engine";
import { Icon } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import { anchor } from "./anchors.ts";
import "./gate.css";
import type { StageProps } from "./moment.ts";
import { moving } from "./motion.ts";

const CHECKS = [
  { statement: "known_id", term: "new id" },
  { statement: "measure_payload", term: "size" },
  { statement: "global_full", term: "queue room" },
  { statement: "tenant_full", term: "tenant room" },
];

export function Gate({ moment, show }: StageProps) {
  const { statements, statementsRun, frame, summary, step } = moment;
  const checksIn = (statements: TracedStatement[]) =>
    CHECKS.filter(({ statement }) => statements.some(({ name }) => name === statement));
  const ran = checksIn(statements);
  const admit = frame.command?.op === "admit" ? frame.command : undefined;
  const stopped = frame.reply !== null && frame.reply.status !== "accepted";
  const turnedAway = stopped && statementsRun === null;
  const stopper = ran.find((check) => stopped && check === checksIn(frame.statements).at(-1));
  const tone = summary?.status === "replay" ? "good" : "refused";
  const checked = show.includes("checks");
  const waiting =
    admit && statementsRun !== null && !moment.stored.tasks.some(({ id }) => id === admit.id);
  const route = [
    anchor.actor(summary?.actor),
    stopper && checked ? anchor.check(stopper.term) : anchor.gate,
  ];
  return (
    <div class={`gate ${checked ? "" : "plain"}`}>
      <h3 class="column-title">
        <Term of="gate">Gate</Term>
      </h3>
      <ol data-anchor={anchor.gate} class={ran.length > 0 ? "passed" : ""} aria-hidden={!checked}>
        {checked ? (
          CHECKS.map((check, index) => (
            <li
              key={check.term}
              class={check === stopper ? tone : ran.includes(check) ? "good" : ""}
              style={{
                transitionDelay:
                  statementsRun === null && ran.includes(check) ? `${index * 90}ms` : "",
              }}
              data-anchor={anchor.check(check.term)}
            >
              <Icon
                name={
                  check === stopper
                    ? tone === "good"
                      ? "again"
                      : "cross"
                    : ran.includes(check)
                      ? "check"
                      : "dot"
                }
              />
              <Term of={check.term}>
                {check.term === "size"
                  ? `size, ${moment.settings.limits.max_payload} B`
                  : check.term}
              </Term>
            </li>
          ))
        ) : (
          <li>
            <Icon name="forward" />
          </li>
        )}
      </ol>
      {admit && (turnedAway || (waiting && checked)) && (
        <div class={`incoming ${turnedAway ? tone : ""}`} {...moving(`incoming ${step}`, route)}>
          <code class="clip">{admit.id}</code>
          <b class="clip">{turnedAway ? summary?.status : "at the gate"}</b>
        </div>
      )}
    </div>
  );
}

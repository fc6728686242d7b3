// The stage draws three things separately: what each actor believes, what the database has
// committed, and what happened in the outside world.

import { useRef } from "preact/hooks";
import { Term } from "../ui/term.tsx";
import { ActionButtons } from "./action-buttons.tsx";
import { Actors } from "./actors.tsx";
import { Capacity } from "./capacity.tsx";
import { Gate } from "./gate.tsx";
import { TaskHistory } from "./history.tsx";
import { Ledger } from "./ledger.tsx";
import type { StageProps } from "./moment.ts";
import { useMotion } from "./motion.ts";
import { Outside } from "./outside.tsx";
import "./stage.css";
import { ClaimLines } from "./claim-lines.tsx";
import { StateDiagram } from "./state-diagram.tsx";

export function Stage({ moment, show, brief }: StageProps & { brief?: boolean }) {
  const stage = useRef<HTMLDivElement>(null);
  useMotion(stage, moment);
  const open = moment.statementsRun !== null && moment.statements.at(-1)?.name !== "commit";
  return (
    <div class="stage" ref={stage}>
      {moment.world.actors.length > 0 && (
        <section class="band beliefs">
          <h2 class="label">
            What each one <Term of="believes" />
          </h2>
          <Actors moment={moment} />
        </section>
      )}
      <section class={`band database ${open ? "in-transaction" : ""}`}>
        <h2 class="label">
          What the database has <Term of="committed" />
          {open && <span class="locked">{moment.summary?.actor} has a transaction open</span>}
        </h2>
        {!open && <ActionButtons moment={moment} kind="machine" shown={1} />}
        <div class="flow">
          <Gate moment={moment} show={show} />
          <Capacity moment={moment} show={show} />
          <TaskHistory moment={moment} />
        </div>
        {show.includes("calls") && <Ledger moment={moment} />}
      </section>
      <div class="lower">
        {show.includes("outside") && <Outside moment={moment} />}
        {!brief && <StateDiagram moment={moment} show={show} />}
      </div>
      <ClaimLines moment={moment} />
    </div>
  );
}

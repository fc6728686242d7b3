// The right column: the SQL that ran, and in the workshop the design's own SQL and a console.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Challenge, Panel } from "#engine";
import type { Moment } from "../stage/moment.ts";
import { Tabs } from "../ui/tabs.tsx";
import { DesignSql } from "./design-sql.tsx";
import { Invariants } from "./invariants.tsx";
import { Console } from "./sql-console.tsx";
import { type Inquiry, SqlPanel } from "./sql-panel.tsx";
import type { OnFork } from "./start.ts";
import type { Controls } from "./use-controls.ts";

const [TRACE, DESIGN, QUERY] = ["SQL that ran", "This design", "Query"];

interface Props {
  moment: Moment;
  controls: Controls;
  show: Panel[];
  acting: boolean;
  challenge: Challenge | undefined;
  inquiry: Inquiry | undefined;
  onFork: OnFork;
}

export function Evidence({ moment, controls, show, acting, challenge, inquiry, onFork }: Props) {
  const [tab, setTab] = useState(TRACE);
  const opened = useRef<Challenge>(undefined);
  // A challenge opens on its design, and turns to the trace with the first move.
  useLayoutEffect(() => {
    const isNew = challenge !== opened.current;
    opened.current = challenge;
    setTab((tab) =>
      isNew && challenge && !moment.overview.broken ? DESIGN : tab === DESIGN ? TRACE : tab,
    );
  }, [challenge, moment.overview]);
  return (
    <div class="evidence">
      {acting && (
        <Tabs
          label="Evidence"
          names={challenge ? [DESIGN, TRACE, QUERY] : [TRACE, QUERY]}
          current={tab}
          onPick={setTab}
        />
      )}
      {tab === QUERY ? (
        <Console moment={moment} />
      ) : tab === DESIGN && challenge ? (
        <DesignSql challenge={challenge} side="flawed" marked={moment.overview.broken !== null} />
      ) : (
        <SqlPanel {...{ moment, controls, inquiry, onFork }} titled={!acting} />
      )}
      <Invariants violations={moment.violations} show={show} goal={challenge?.breaks} />
    </div>
  );
}

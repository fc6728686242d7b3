// Shows the rows that one SQL statement returned or changed.

import type { Cell, RowChange, TracedStatement } from "#engine";
import { Icon } from "../ui/icon.tsx";
import "./rows.css";

const ROWS_SHOWN = 4;

function literal({ value }: Cell): string {
  return typeof value === "string" ? `'${value}'` : String(value ?? "NULL");
}

function Field({ cell, was }: { cell: Cell; was?: Cell | undefined }) {
  return (
    <span class="field">
      <span class="quiet">{cell.column}</span>{" "}
      {was && (
        <span class="was">
          {literal(was)}
          <Icon name="arrow" />
          <span class="visually-hidden">becomes</span>
        </span>
      )}{" "}
      {literal(cell)}
    </span>
  );
}

function Cells({ cells }: { cells: Cell[] }) {
  return <>{cells.map((cell) => cell.value !== null && <Field key={cell.column} cell={cell} />)}</>;
}

function Change({
  change: { table, key, before, after },
  undone,
}: {
  change: RowChange;
  undone: boolean;
}) {
  return (
    <div class="row">
      <b class={after && !undone ? "good" : "broken"}>
        {undone && "undone: "}
        {!before ? "added to" : after ? "changed in" : "deleted from"} {table}
      </b>
      <Cells cells={key} />
      {before && after ? (
        after.map(
          (cell, index) =>
            cell.value !== before[index]?.value && (
              <Field key={cell.column} cell={cell} was={before[index]} />
            ),
        )
      ) : (
        <Cells cells={after ?? []} />
      )}
    </div>
  );
}

export function Rows({
  statement: { sql, returned, changes, stored },
  undone,
}: {
  statement: TracedStatement;
  /** Whether a crash rolled the statement's changes back. */
  undone: boolean;
}) {
  const total = returned.length + changes.length;
  return (
    <>
      {changes.slice(0, ROWS_SHOWN).map((change, index) => (
        <Change key={index} change={change} undone={undone} />
      ))}
      {returned.slice(0, ROWS_SHOWN).map((cells, index) => (
        <div key={index} class="row">
          <b>found</b>
          <Cells cells={cells} />
        </div>
      ))}
      {total > ROWS_SHOWN && <div class="row quiet">and {total - ROWS_SHOWN} more</div>}
      {total === 0 && /^(SELECT|UPDATE|DELETE)/.test(sql) && (
        <div class="row">{stored ? <b>the same values</b> : <b class="refused">no row</b>}</div>
      )}
    </>
  );
}

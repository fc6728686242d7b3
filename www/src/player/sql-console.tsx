import { useEffect, useState } from "preact/hooks";
import type { QueryResult } from "#engine";
import { useSession } from "../session.ts";
import type { Moment } from "../stage/moment.ts";
import { recall, remember } from "../ui/tab-storage.ts";
import "./sql-console.css";

const MS_AFTER_TYPING = 120;

/** The query outlives the console, which is removed whenever another tab is picked. */
let lastQuery: string | undefined;

export function SqlConsole({ moment: { finished, overview } }: { moment: Moment }) {
  const { engine } = useSession();
  const [sql, setSql] = useState(
    lastQuery ?? recall("query") ?? "SELECT id, state, generation, lease\nFROM task_rows",
  );
  const type = (typed: string) => {
    lastQuery = typed;
    remember("query", typed);
    setSql(typed);
  };
  const [result, setResult] = useState<QueryResult | Error>();
  useEffect(() => {
    const timer = setTimeout(
      () => engine.ask("query", finished, sql).then(setResult, setResult),
      MS_AFTER_TYPING,
    );
    return () => clearTimeout(timer);
  }, [engine, sql, finished, overview]);
  return (
    <section class="console">
      <label class="entry">
        <span>
          Your query reads the database as it is after step {finished}. <code>sqlite_schema</code>{" "}
          lists its tables.
        </span>
        <textarea
          rows={4}
          value={sql}
          spellcheck={false}
          autocapitalize="off"
          onInput={(event) => type(event.currentTarget.value)}
        />
      </label>
      {result instanceof Error ? (
        <p role="alert">{result.message}</p>
      ) : (
        result &&
        result.columns.length > 0 && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll this area
          <section class="table" tabIndex={0} aria-label="Result">
            <table>
              <thead>
                <tr>
                  {result.columns.map((column, index) => (
                    <th key={index}>{column}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {result.rows.map((row, index) => (
                  <tr key={index}>
                    {row.map((value, index) => (
                      <td key={index}>{value ?? "NULL"}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
            <p class="quiet">
              {result.cut && "The first "}
              {result.rows.length} {result.rows.length === 1 ? "row" : "rows"}
            </p>
          </section>
        )
      )}
    </section>
  );
}

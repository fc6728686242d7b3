// Shows the SQL statements in which a flawed design differs from the real one.

import type { Challenge } from "#engine";
import { SqlText } from "../ui/sql-text.tsx";
import "./design-sql.css";

/** Shows one side's SQL. With `marked`, it highlights the lines that the other side lacks. */
export function DesignSql(props: {
  challenge: Pick<Challenge, "contrasts">;
  side: "flawed" | "real";
  marked: boolean;
}) {
  const { challenge, side, marked } = props;
  const bare = (line: string) => line.replace(/;$/, "");
  return (
    <section
      class={`design-sql ${side === "real" ? "good" : "broken"}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll this area
      tabIndex={0}
      aria-label={`The ${side} design's SQL`}
    >
      {challenge.contrasts.map((contrast) => {
        const other = contrast[side === "real" ? "flawed" : "real"].split("\n").map(bare);
        return (
          <pre key={contrast.real}>
            {contrast[side].split("\n").map((line, index) => {
              const Tag =
                marked && !line.startsWith("--") && !other.includes(bare(line)) ? "mark" : "span";
              return (
                <Tag key={index}>
                  {line.startsWith("--") ? <i class="quiet">{line}</i> : <SqlText sql={line} />}
                </Tag>
              );
            })}
          </pre>
        );
      })}
      {!marked && <p class="quiet">All other SQL is the same as in the real queue.</p>}
    </section>
  );
}

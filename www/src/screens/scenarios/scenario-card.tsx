// One scenario: its question, its transitions, and its observed values beside the frozen ones.

import type { Checked, Lesson, Overview, Row } from "#engine";
import { href } from "../../route.ts";
import { Icon } from "../../ui/icon.tsx";
import { TextWithTerms, Wrappable } from "../../ui/prose.tsx";
import { TransitionMap } from "./transition-map.tsx";

/** Rows after these are folded, unless a value differs. */
const ROWS_SHOWN = 4;

/** Shows JSON without its quotes, and with spaces at which a long list can wrap. */
const plain = (json: string | null) => json?.replaceAll('"', "").replaceAll(",", ", ") ?? "nothing";

function Values({ rows, ran, headed }: { rows: Row[]; ran: boolean; headed: boolean }) {
  return (
    <table>
      <thead class={headed ? "" : "visually-hidden"}>
        <tr>
          <th>Value</th>
          <th>Expected</th>
          <th>Observed</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ path, expected, found }) => (
          <tr key={path} class={ran ? (expected === found ? "good" : "broken") : ""}>
            <th scope="row">
              <Wrappable name={path} />
            </th>
            <td>{plain(expected)}</td>
            <td>{ran ? plain(found) : <span class="quiet">not run</span>}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface Props {
  scenario: Checked;
  index: number;
  lesson: Lesson;
  overview: Overview | undefined;
  ran: boolean;
}

export function ScenarioCard({ scenario, index, lesson, overview, ran }: Props) {
  const { name, rows, differences, values } = scenario;
  const differs = ran && differences.length > 0;
  const folded = rows.slice(ROWS_SHOWN);
  return (
    <li class={`scenario ${ran ? (differs ? "broken" : "good") : ""}`} style={{ "--turn": index }}>
      <div class="scenario-title">
        <span class="number">{index + 1}</span>
        <h2>{lesson.title}</h2>
        {ran && (
          <span class="status">
            <Icon name={differs ? "cross" : "check"} />
            {differs ? `${differences.length} of ${values} differ` : "matches"}
          </span>
        )}
      </div>
      <p>
        <TextWithTerms text={lesson.question} />{" "}
        {!lesson.question.endsWith("?") && (
          <b>
            <TextWithTerms text={lesson.prediction} />
          </b>
        )}
      </p>
      <TransitionMap steps={overview?.steps ?? []} />
      <div class="values">
        <Values rows={rows.slice(0, ROWS_SHOWN)} ran={ran} headed />
        {folded.length > 0 && (
          <details open={differs}>
            <summary>{folded.length} more rows</summary>
            <Values rows={folded} ran={ran} headed={false} />
          </details>
        )}
      </div>
      <div class="scenario-foot">
        <code class="quiet">{name}</code>
        <a
          class="button"
          href={href({ lesson: name })}
          aria-label={`Step through: ${lesson.title}`}
        >
          Step through
          <Icon name="forward" />
        </a>
      </div>
    </li>
  );
}

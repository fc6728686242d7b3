// The two editors for an exercise's answer: a SQL guard, and a table of responses to faults. Both
// produce plain text, which the judge and the notebook receive.

import type { Blank, Exercise } from "#engine";
import { SqlText } from "../../ui/sql-text.tsx";

interface Props {
  exercise: Exercise;
  answer: string;
  onChange(answer: string): void;
}

/** About this many characters fit in a row of the editor when its column is narrowest. */
const CHARACTERS_PER_ROW = 30;

const rowsFor = (text: string) =>
  text
    .split("\n")
    .reduce((rows, line) => rows + (Math.ceil(line.length / CHARACTERS_PER_ROW) || 1), 0);

export function GuardEditor({ exercise, blank, answer, onChange }: Props & { blank: Blank }) {
  const before = blank.before.slice(blank.before.indexOf("\n") + 1).trimEnd();
  const submitOnEnter = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
  };
  return (
    <>
      <div class="guard">
        <pre>
          <SqlText sql={before} />
        </pre>
        <textarea
          aria-label="Your SQL condition"
          aria-keyshortcuts="Control+Enter"
          rows={Math.min(8, Math.max(2, rowsFor(answer)))}
          value={answer}
          spellcheck={false}
          autocapitalize="off"
          autocorrect="off"
          onInput={(event) => onChange(event.currentTarget.value)}
          onKeyDown={submitOnEnter}
        />
        {blank.after && (
          <pre>
            <SqlText sql={blank.after.trim()} />
          </pre>
        )}
      </div>
      <dl class="names">
        {exercise.names.map(([name, meaning]) => (
          <div key={name}>
            <dt>
              <code>
                <SqlText sql={name} />
              </code>
            </dt>
            <dd class="quiet">{meaning}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

const FAULTS = [
  ["throttled", "Throttled", "“429, wait 5”"],
  ["denied", "Denied", "“403 forbidden”"],
  ["timed_out", "Timed out", "no answer comes"],
] as const;
const OPTIONS = ["hint", "key", "heartbeat"];

export function TableEditor({ exercise, answer, onChange }: Props) {
  const meanings = new Map(exercise.names);
  const rows = FAULTS.map(([fault]) => {
    const line = answer.split("\n").find((line) => line.startsWith(`${fault}: `));
    return line?.split(" ").slice(1) ?? ["loop"];
  });
  const change = (index: number, words: string[]) =>
    onChange(
      FAULTS.map(([fault], at) => `${fault}: ${(at === index ? words : rows[at])?.join(" ")}`).join(
        "\n",
      ),
    );
  return (
    <div class="fault-table">
      {FAULTS.map(([fault, title, sign], index) => {
        const [response = "", ...options] = rows[index] ?? [];
        const toggled = (option: string) =>
          OPTIONS.filter((each) => options.includes(each) !== (each === option));
        return (
          <fieldset key={fault}>
            <legend>
              <b>{title}</b> <span class="quiet">{sign}</span>
            </legend>
            <select
              aria-label={`When ${title.toLowerCase()}`}
              value={response}
              onChange={(event) => change(index, [event.currentTarget.value, ...options])}
            >
              {exercise.names
                .filter(([word]) => !OPTIONS.includes(word))
                .map(([word, meaning]) => (
                  <option key={word} value={word}>
                    {meaning}
                  </option>
                ))}
            </select>
            {OPTIONS.filter((option) => option !== "hint" || fault === "throttled").map(
              (option) => (
                <label key={option}>
                  <input
                    type="checkbox"
                    checked={options.includes(option)}
                    onChange={() => change(index, [response, ...toggled(option)])}
                  />
                  {meanings.get(option)}
                </label>
              ),
            )}
          </fieldset>
        );
      })}
    </div>
  );
}

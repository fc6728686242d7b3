// A self-assessment: the learner picks one of three levels of skill. Nothing checks the choice.

import { useEntry } from "../../notebook/use-entry.ts";

const LEVELS_ID = "questions=overload/level";

const LEVELS = [
  [
    "I classify errors",
    "Given a failed call, I can say whether it is transient, permanent or unknown, and what to do about it.",
  ],
  [
    "I unify deadline, backoff and budget",
    "I can put all of a task's retries, in every layer, under one deadline and one limit on calls. I can say what a cancel does in each state.",
  ],
  [
    "I handle the hard cases",
    "I can share a budget between parallel workers, stop a retry storm, and check what a service did before I try again.",
  ],
] as const;

export function Levels() {
  const [level, save] = useEntry("answer", LEVELS_ID);
  return (
    <fieldset class="levels">
      <legend>
        <h2>Where do you stand?</h2>
      </legend>
      <p class="quiet">
        These are the aims of the whole course. Pick the highest level that you could explain to a
        colleague, with an example. Each level includes the ones before it.
      </p>
      {LEVELS.map(([title, test], index) => {
        const value = `Level ${index + 1}: ${title}`;
        return (
          <label key={title}>
            <input
              type="radio"
              name="level"
              checked={value === level}
              onChange={() => save(value)}
            />
            <b>{value}</b>
            <span class="quiet">{test}</span>
          </label>
        );
      })}
    </fieldset>
  );
}

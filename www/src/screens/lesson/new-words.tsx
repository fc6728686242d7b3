import type { Lesson } from "#engine";
import { glossary } from "../../ui/glossary.ts";
import { termsIn } from "../../ui/prose.tsx";

const termsOf = ({ question, prediction, explanation, not_promised }: Lesson) =>
  termsIn([question, prediction, explanation, not_promised].join("\n"));

/** Lists the glossary terms of a lesson that no earlier lesson has used. */
export function NewWords({ lesson, all }: { lesson: Lesson; all: Lesson[] }) {
  const known = all.slice(0, all.indexOf(lesson)).flatMap(termsOf);
  const fresh = [...new Set(termsOf(lesson))].filter((term) => !known.includes(term));
  if (fresh.length === 0) return null;
  return (
    <section class="new-words">
      <h2 class="label">New words</h2>
      {fresh.map((term) => (
        <p key={term}>
          <b>{term}</b> <span class="quiet">{glossary[term]}</span>
        </p>
      ))}
    </section>
  );
}

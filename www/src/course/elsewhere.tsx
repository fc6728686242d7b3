import type { Chapter } from "#engine";
import { Prose } from "../ui/prose.tsx";

/** Lists what other systems call the idea of a chapter. */
export function Elsewhere({ chapter }: { chapter: Chapter }) {
  return (
    <section class="explanation">
      <h2 class="label">The same idea in other systems</h2>
      <Prose text={chapter.elsewhere} />
    </section>
  );
}

import { useState } from "preact/hooks";
import { TextWithTerms } from "../ui/prose.tsx";
import "./hints.css";

interface Props {
  hints: string[];
  /** What the button says once the hints have run out. */
  last: string;
  onLast(): void;
}

/** One at a time, from gentle to plain. */
export function Hints({ hints, last, onLast }: Props) {
  const [given, setGiven] = useState(0);
  const more = given < hints.length;
  return (
    <section class="hints" aria-label="Hints" aria-live="polite">
      {hints.slice(0, given).map((hint) => (
        <p key={hint} class="hint">
          <TextWithTerms text={hint} />
        </p>
      ))}
      <button type="button" class="button" onClick={more ? () => setGiven(given + 1) : onLast}>
        {given === 0 ? "Give me a hint" : more ? "Another hint" : last}
      </button>
    </section>
  );
}

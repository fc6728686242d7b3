import { useState } from "preact/hooks";
import { TextWithTerms } from "../ui/prose.tsx";
import "./hints.css";

interface Props {
  hints: string[];
  /** The button's label after the last hint. */
  last: string;
  onLast(): void;
}

/** Shows hints one at a time, in the order given. */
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

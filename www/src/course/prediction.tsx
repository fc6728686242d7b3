import type { Lesson } from "#engine";
import { useEntry } from "../notebook/use-entry.ts";
import { Icon } from "../ui/icon.tsx";
import { TextWithCode, TextWithTerms } from "../ui/prose.tsx";
import { useFocusFallback } from "../ui/use-focus-fallback.ts";
import "./prediction.css";

export function Prediction(props: {
  /** The key under which the notebook stores the prediction. */
  id: string;
  lesson: Pick<Lesson, "prediction" | "choices">;
  revealed: boolean | "once guessed";
}) {
  const { lesson } = props;
  const [guess, setGuess] = useEntry("answer", props.id);
  const revealed = props.revealed === "once guessed" ? guess !== undefined : props.revealed;
  const wasRight = lesson.choices.find(({ text }) => text === guess)?.right;
  const verdict = guess ? (wasRight ? "You predicted it" : "Not what you predicted") : "The answer";
  const fallback = useFocusFallback();
  return (
    <section class="prediction" ref={revealed ? fallback : null} tabIndex={-1}>
      <h2 class="label" aria-live="polite">
        {revealed ? verdict : guess ? "Now step, and see" : "Predict"}
      </h2>
      <p>
        <TextWithTerms text={lesson.prediction} />
      </p>
      {lesson.choices.map(({ text, right }) =>
        revealed ? (
          (right || text === guess) && (
            <div key={text} class={`choice ${right ? "good" : "refused"}`}>
              <Icon name={right ? "check" : "cross"} />
              <span>
                <span class="visually-hidden">{right ? "Right: " : "Wrong: "}</span>
                <TextWithCode text={text} />
              </span>
            </div>
          )
        ) : (
          <button
            key={text}
            type="button"
            class="choice"
            aria-pressed={text === guess}
            onClick={() => setGuess(text)}
          >
            <span>
              <TextWithCode text={text} />
            </span>
          </button>
        ),
      )}
    </section>
  );
}

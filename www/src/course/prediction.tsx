import { useEffect } from "preact/hooks";
import type { Lesson } from "#engine";
import { useEntry } from "../notebook/use-entry.ts";
import { Icon } from "../ui/icon.tsx";
import { TextWithCode, TextWithTerms } from "../ui/prose.tsx";
import { useFocusFallback } from "../ui/use-focus-fallback.ts";
import { useAnswerSeen, useDone } from "./progress.ts";
import "./prediction.css";

export function verdictOn(guess: string | undefined, { choices }: Pick<Lesson, "choices">): string {
  if (!guess) return "The answer";
  const wasRight = choices.some(({ text, right }) => right && text === guess);
  return wasRight ? "You predicted it" : "Not what you predicted";
}

export function Choice({ text, right }: Lesson["choices"][number]) {
  return (
    <div class={`choice ${right ? "good" : "refused"}`}>
      <Icon name={right ? "check" : "cross"} />
      <span>
        <span class="visually-hidden">{right ? "Right: " : "Wrong: "}</span>
        <TextWithCode text={text} />
      </span>
    </div>
  );
}

/** A question with choices. Once its answer was shown, the guess is fixed until "Start again". */
export function Prediction(props: {
  /** The key under which the notebook stores the prediction. */
  id: string;
  lesson: Pick<Lesson, "prediction" | "choices">;
  revealed: boolean | "once guessed";
}) {
  const { lesson } = props;
  const [guess, setGuess] = useEntry("answer", props.id);
  const revealedNow = props.revealed === "once guessed" ? guess !== undefined : props.revealed;
  const [seen, see] = useAnswerSeen(props.id);
  const revealed = useDone(props.id) || seen || revealedNow;
  useEffect(() => {
    if (revealedNow) see();
  }, [revealedNow]);
  const fallback = useFocusFallback();
  return (
    <section class="prediction" ref={revealed ? fallback : null} tabIndex={-1}>
      <h2 class="label" aria-live="polite">
        {revealed ? verdictOn(guess, lesson) : guess ? "Now press Step to find out" : "Predict"}
      </h2>
      <p>
        <TextWithTerms text={lesson.prediction} />
      </p>
      {lesson.choices.map(({ text, right }) =>
        revealed ? (
          (right || text === guess) && <Choice key={text} {...{ text, right }} />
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

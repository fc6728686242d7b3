import { Term } from "./term.tsx";

/** Text in which `backticks` mark code. Nothing else in it has a meaning, so anyone may write it. */
export function TextWithCode({ text }: { text: string }) {
  return (
    <>
      {text
        .split("`")
        .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
    </>
  );
}

const TERM = /\[(.+?)\]/g;

/** The glossary's entries that `text` links to. */
export function termsIn(text: string): string[] {
  return [...text.matchAll(TERM)].map(([, mark = ""]) => mark.replace(/.*\|/, "").toLowerCase());
}

/** A line of a lesson, in which `[term]` and `[words|term]` also link to the glossary. */
export function TextWithTerms({ text }: { text: string }) {
  return (
    <>
      {text.split(TERM).map((piece, index) => {
        if (index % 2 === 0) return <TextWithCode key={index} text={piece} />;
        const [words, term = piece] = piece.split("|");
        return (
          <Term key={index} of={term}>
            {words}
          </Term>
        );
      })}
    </>
  );
}

export function Prose({ text }: { text: string }) {
  return (
    <>
      {text.split("\n").map((paragraph) => (
        <p key={paragraph}>
          <TextWithTerms text={paragraph} />
        </p>
      ))}
    </>
  );
}

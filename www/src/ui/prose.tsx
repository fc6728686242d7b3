import { glossary } from "./glossary.ts";
import { Term } from "./term.tsx";
import "./prose.css";

/** Renders text whose only markup is `backticks` for code, so untrusted text is safe. */
export function TextWithCode({ text }: { text: string }) {
  return (
    <>
      {text
        .split("`")
        .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
    </>
  );
}

/** Matches `[term]` and `[words|term]`, with or without `**` on both sides. */
const MARK = /(\*\*\[.+?\]\*\*|\[.+?\])/g;

function readMark(mark: string) {
  const [words = "", term = words] = mark.replace(/^\**\[|\]\**$/g, "").split("|");
  return { words, term: term.toLowerCase(), isDefinition: mark.startsWith("*") };
}

/** Returns the glossary terms that `text` links to. */
export function termsIn(text: string): string[] {
  return (text.match(MARK) ?? [])
    .map((mark) => readMark(mark).term)
    .filter((term) => Object.hasOwn(glossary, term));
}

/**
 * Renders a line of course text, in which `[term]` and `[words|term]` link to the glossary, and
 * `**[term]**` is a term that this sentence defines. Any other text in brackets stays as it is.
 */
export function TextWithTerms({ text }: { text: string }) {
  return (
    <>
      {text.split(MARK).map((piece, index) => {
        if (index % 2 === 0) return <TextWithCode key={index} text={piece} />;
        const { words, term, isDefinition } = readMark(piece);
        if (!Object.hasOwn(glossary, term)) return piece;
        return (
          <Term key={index} of={term}>
            {isDefinition ? <dfn data-term={term}>{words}</dfn> : words}
          </Term>
        );
      })}
    </>
  );
}

/** Renders course text. Each line is a paragraph, and lines that start with "- " form a list. */
export function Prose({ text }: { text: string }) {
  return (
    <>
      {text.match(/(?:^- .*\n?)+|.+/gm)?.map((block) =>
        block.startsWith("- ") ? (
          <ul key={block} class="points">
            {block.match(/(?<=^- ).*/gm)?.map((item) => (
              <li key={item}>
                <TextWithTerms text={item} />
              </li>
            ))}
          </ul>
        ) : (
          <p key={block}>
            <TextWithTerms text={block} />
          </p>
        ),
      )}
    </>
  );
}

/** Lets a long name such as `cancel_requested` wrap after an underscore or a dot. */
export function Wrappable({ name }: { name: string }) {
  const pieces = name.split(/(?<=[._])/);
  return <span>{pieces.flatMap((piece, index) => [piece, <wbr key={index} />])}</span>;
}

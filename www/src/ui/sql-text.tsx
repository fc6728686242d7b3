import "./sql-text.css";

/** Splitting on this leaves plain text, then values and keywords, in groups of three. */
const VALUE_OR_KEYWORD = /('(?:[^']|'')*'|\b\d+\b|:\w+)|\b([A-Z]{2,})\b/;

export function SqlText({ sql }: { sql: string }) {
  return (
    <>
      {sql.split(VALUE_OR_KEYWORD).map((piece, index) =>
        index % 3 === 0 || !piece ? (
          piece
        ) : (
          <span key={index} class={index % 3 === 1 ? "sql-value" : "sql-keyword"}>
            {piece}
          </span>
        ),
      )}
    </>
  );
}

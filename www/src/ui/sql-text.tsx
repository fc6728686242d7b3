import "./sql-text.css";

/** Splitting SQL on this pattern gives groups of three: plain text, a value and a keyword. */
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

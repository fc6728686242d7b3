import { useId, useState } from "preact/hooks";
import { Icon } from "../ui/icon.tsx";
import type { Edit, Kind } from "./format.ts";
import "./saved-text.css";
import { useDraft } from "./use-draft.ts";
import { useNotebook } from "./use-entry.ts";

const VERSIONS_AT_ONCE = 20;

interface Entry {
  kind: Kind;
  id: string;
}

type Props = Entry & { label: string; placeholder?: string; rows?: number };

/** A text box that saves by itself. */
export function SavedText(props: Props) {
  // The key remounts the box for each entry, which saves the draft of the previous entry.
  return <TextBox key={`${props.kind} ${props.id}`} {...props} />;
}

function TextBox({ kind, id, label, placeholder, rows = 4 }: Props) {
  const notebook = useNotebook();
  const versions = notebook.versions(kind, id);
  const last = versions.at(-1);
  const save = (text: string) => {
    if (text !== "" || notebook.versions(kind, id).length > 0) notebook.save(kind, id, text);
  };
  const draft = useDraft(save);
  const box = useId();
  const editing = draft.text !== undefined && draft.text !== (last?.value ?? "");
  // A draft counts as the current version. Otherwise saving on blur would add a row to the list,
  // and move the button that the learner is clicking.
  const earlier = editing ? versions : versions.slice(0, -1);
  const restore = (text: string) => {
    draft.flush();
    save(text);
  };
  return (
    <div class="saved-text">
      <label for={box}>{label}</label>
      <span class="saved-state">
        {editing ? "Editing" : last && <Saved stored={notebook.isStored(last)} />}
      </span>
      <textarea
        id={box}
        rows={rows}
        placeholder={placeholder}
        value={draft.text ?? last?.value ?? ""}
        onInput={(event) => draft.type(event.currentTarget.value)}
        onBlur={draft.flush}
      />
      <Versions earlier={earlier} onRestore={restore} />
    </div>
  );
}

function Saved({ stored }: { stored: boolean }) {
  return (
    <span class={stored ? "good" : "refused"}>
      <Icon name={stored ? "check" : "cross"} />
      {stored ? "Saved" : "In this tab only"}
    </span>
  );
}

const dateOf = (at: number): string =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Lists the earlier versions of an entry, newest first. */
export function VersionHistory({
  kind,
  id,
  onRestore,
}: Entry & { onRestore(value: string): void }) {
  const earlier = useNotebook().versions(kind, id).slice(0, -1);
  return <Versions key={`${kind} ${id}`} earlier={earlier} onRestore={onRestore} />;
}

function Versions({ earlier, onRestore }: { earlier: Edit[]; onRestore(value: string): void }) {
  const [shown, setShown] = useState(0);
  if (earlier.length === 0) return null;
  return (
    <div class="versions">
      <button
        type="button"
        class="link"
        aria-expanded={shown > 0}
        onClick={() => setShown(shown > 0 ? 0 : VERSIONS_AT_ONCE)}
      >
        {earlier.length === 1 ? "1 earlier version" : `${earlier.length} earlier versions`}
      </button>
      {shown > 0 && (
        <ol>
          {earlier
            .slice(-shown)
            .reverse()
            .map(({ value, at, order }) => (
              <li key={`${order} ${value}`}>
                <time class="quiet">{dateOf(at)}</time>
                <button type="button" class="button small" onClick={() => onRestore(value)}>
                  Restore
                </button>
                <p class="written">{value || <i class="quiet">Empty</i>}</p>
              </li>
            ))}
          {shown < earlier.length && (
            <li>
              <button type="button" class="link" onClick={() => setShown(shown + VERSIONS_AT_ONCE)}>
                Show older
              </button>
            </li>
          )}
        </ol>
      )}
    </div>
  );
}

import { useState } from "preact/hooks";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { counted, ExportButton, NotebookActions } from "./actions.tsx";
import { LastingNote } from "./lasting-note.tsx";
import type { Notebook } from "./notebook.ts";
import "./notebook-dialog.css";
import { SavedText } from "./saved-text.tsx";
import { useNotebook } from "./use-entry.ts";

interface Props {
  step: { id: string; title: string } | undefined;
  titleOf(id: string): string | undefined;
}

const CAUSES = {
  denied: "This browser will not store anything for this page.",
  full: "This browser's storage is full.",
};

function warningOf(notebook: Notebook): string | undefined {
  const storageProblem = notebook.storageProblem();
  if (storageProblem)
    return `${CAUSES[storageProblem]} New progress, answers and notes last only until this tab closes, unless you export them.`;
  if (notebook.skipped("newer") > 0)
    return "A newer Spillgate saved part of your notebook. This page cannot read that part, and leaves it untouched.";
}

export function NotebookButton(props: Props) {
  const notebook = useNotebook();
  const warning = warningOf(notebook);
  const [open, setOpen] = useState(false);
  const [dismissed, dismiss] = useState<string>();
  return (
    <>
      <button
        type="button"
        class={`button notebook-button ${warning ? "refused" : ""}`}
        aria-haspopup="dialog"
        title={warning}
        onClick={() => setOpen(true)}
      >
        {warning && <Icon name="warning" />}
        Notes
      </button>
      {warning && warning !== dismissed && !open && (
        <div class="caution storage-warning refused">
          <p role="alert">{warning}</p>
          {notebook.storageProblem() && <ExportButton />}
          <button type="button" class="button" onClick={() => dismiss(warning)}>
            Dismiss
          </button>
        </div>
      )}
      {open && (
        <Dialog title="Your notebook" onClose={() => setOpen(false)}>
          <NotebookContents {...props} />
        </Dialog>
      )}
    </>
  );
}

function NotebookContents({ step, titleOf }: Props) {
  const notebook = useNotebook();
  const warning = warningOf(notebook);
  const damaged = notebook.skipped("damaged");
  return (
    <div class="notebook">
      {warning ? <p class="caution refused">{warning}</p> : <LastingNote />}
      {damaged > 0 && (
        <p class="caution refused">
          This page skipped {counted(damaged, "damaged edit")}. It deleted nothing from the
          browser's storage.
        </p>
      )}
      {step && (
        <SavedText
          kind="note"
          id={step.id}
          label={`Your note on “${step.title}”`}
          placeholder="What surprised you? Where does this apply in your own system?"
        />
      )}
      <NotebookActions />
      <EntryList titleOf={titleOf} />
    </div>
  );
}

function EntryList({ titleOf }: Pick<Props, "titleOf">) {
  const written = useNotebook()
    .latest()
    .filter(({ kind, value }) => kind !== "progress" && value.trim() !== "")
    .sort((left, right) => right.order - left.order);
  return (
    <section class="entry-list">
      <h3 class="label">Notes and answers so far</h3>
      {written.length === 0 && (
        <p class="quiet">You have none yet. They will appear here, newest first.</p>
      )}
      <ul>
        {written.map(({ kind, id, value }) => {
          const [address = id, suffix] = id.split("/");
          return (
            <li key={`${kind} ${id}`}>
              <a href={`#${address}`}>{titleOf(id) ?? titleOf(address) ?? address}</a>
              <span class="quiet">
                {kind === "note" ? "Note" : "Answer"} {Number(suffix) || ""}
              </span>
              <p class="written">{value}</p>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

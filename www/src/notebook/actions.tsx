// The buttons that export, import and erase the notebook.

import { useRef, useState } from "preact/hooks";
import { download } from "../ui/download.ts";
import { fromFile } from "./format.ts";
import { useNotebook } from "./use-entry.ts";

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function ExportButton() {
  const notebook = useNotebook();
  const save = () => download("spillgate-notebook.json", notebook.export(), "application/json");
  return (
    <button type="button" class="button" onClick={save}>
      Export
    </button>
  );
}

export function NotebookActions() {
  const notebook = useNotebook();
  const [result, setResult] = useState<string | Error>("");
  const [erasing, setErasing] = useState(false);
  const chooser = useRef<HTMLInputElement>(null);
  const importFile = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (!file) return;
    try {
      const added = notebook.merge(await fromFile(file));
      setResult(
        added
          ? `Imported ${counted(added, "edit")}.`
          : "Your notebook already has everything in that file.",
      );
    } catch (cause) {
      setResult(new Error(`Nothing was imported from ${file.name}. ${(cause as Error).message}`));
    }
    // Otherwise choosing the same file again would do nothing.
    input.value = "";
  };
  const erase = () => {
    notebook.erase();
    setErasing(false);
    setResult("Your notebook was erased.");
  };
  return (
    <section class="notebook-actions">
      <div class="notebook-buttons">
        <ExportButton />
        <button type="button" class="button" onClick={() => chooser.current?.click()}>
          Import
        </button>
        <input
          ref={chooser}
          type="file"
          accept=".json,application/json"
          hidden
          onChange={(event) => importFile(event.currentTarget)}
        />
        <p role="status" class="quiet">
          {typeof result === "string" && result}
        </p>
        <button
          type="button"
          class="button"
          aria-expanded={erasing}
          onClick={() => setErasing(!erasing)}
        >
          {erasing ? "Keep it" : "Erase"}
        </button>
      </div>
      {erasing && (
        <div class="caution broken">
          <p role="alert">
            Erase all progress, answers and notes, with their history? This cannot be undone.
          </p>
          <button type="button" class="button" onClick={erase}>
            Erase everything
          </button>
        </div>
      )}
      {result instanceof Error && (
        <p role="alert" class="caution broken">
          {result.message}
        </p>
      )}
    </section>
  );
}

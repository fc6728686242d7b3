// Export, import and erase.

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

export function Keeping() {
  const notebook = useNotebook();
  const [said, say] = useState<string | Error>("");
  const [erasing, setErasing] = useState(false);
  const chooser = useRef<HTMLInputElement>(null);
  const bringIn = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (!file) return;
    try {
      const added = notebook.merge(await fromFile(file));
      say(added ? `Imported ${counted(added, "edit")}.` : "All of that file is here already.");
    } catch (cause) {
      say(new Error(`Nothing was imported from ${file.name}. ${(cause as Error).message}`));
    }
    // Otherwise choosing the same file again would do nothing.
    input.value = "";
  };
  const erase = () => {
    notebook.erase();
    setErasing(false);
    say("Erased.");
  };
  return (
    <section class="keeping">
      <div class="keeping-buttons">
        <ExportButton />
        <button type="button" class="button" onClick={() => chooser.current?.click()}>
          Import
        </button>
        <input
          ref={chooser}
          type="file"
          accept=".json,application/json"
          hidden
          onChange={(event) => bringIn(event.currentTarget)}
        />
        <p role="status" class="quiet">
          {typeof said === "string" && said}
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
      {said instanceof Error && (
        <p role="alert" class="caution broken">
          {said.message}
        </p>
      )}
    </section>
  );
}

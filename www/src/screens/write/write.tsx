// The screen on which a user writes a lesson, a design, an incident or an exercise, and opens it.

import { useRef, useState } from "preact/hooks";
import { DRAFT_ID, openOwnFile } from "../../course/own-files.ts";
import { CodeEditor } from "../../editor/code-editor.tsx";
import "../../editor/grammars.ts";
import { SyntaxReference } from "../../editor/syntax-reference.tsx";
import { VersionHistory } from "../../notebook/saved-text.tsx";
import { useDraft } from "../../notebook/use-draft.ts";
import { useEntry } from "../../notebook/use-entry.ts";
import { href, useTitle } from "../../route.ts";
import { useCurrentActivity, useSession, useShareTarget } from "../../session.ts";
import { ownFileIn } from "../../share/own-links.ts";
import { download } from "../../ui/download.ts";
import "./write.css";

const KINDS = {
  lesson: ["Lessons", "A lesson plays a script, after the reader has predicted its outcome."],
  design: [
    "Flawed designs",
    "A design replaces some of the queue's SQL, and the reader must break it.",
  ],
  incident: [
    "Incidents",
    "An incident plays a run on changed SQL, and the reader must find the change.",
  ],
  exercise: [
    "Exercises",
    "An exercise removes a condition from a real SQL statement, and the reader must write it.",
  ],
};

/** The engine's limit. A larger file is refused before it is read. */
const MAX_FILE_BYTES = 256 << 10;

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`${file.name} is over the limit of ${MAX_FILE_BYTES} bytes.`);
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it again as UTF-8.`);
  }
}

export function WriteScreen() {
  const session = useSession();
  const [stored, store] = useEntry("answer", DRAFT_ID);
  const draft = useDraft(store);
  const text = draft.text ?? stored ?? "";
  const [error, setError] = useState<string>();
  const chooser = useRef<HTMLInputElement>(null);
  useTitle("Your own lesson");
  useShareTarget("#write");
  useCurrentActivity(DRAFT_ID);

  const replace = (next: string) => {
    draft.flush();
    store(next);
    setError(undefined);
    return next;
  };
  const open = (next: Promise<string> | string) =>
    Promise.resolve(next)
      .then((next) => openOwnFile(session, replace(next)))
      .then(({ kind, name }) => location.assign(href({ [kind]: name })))
      .catch(({ message }: Error) => setError(message));
  const startFrom = async (select: HTMLSelectElement) => {
    const [kind = "", name = ""] = select.value.split("=");
    replace(await session.engine.ask("builtInFile", kind, name));
    select.value = "";
  };
  const choose = (input: HTMLInputElement) => {
    if (input.files?.[0]) open(textOf(input.files[0]));
    // Otherwise choosing the same file again would do nothing.
    input.value = "";
  };
  const type = (typed: string) => {
    draft.type(typed);
    setError(undefined);
  };
  return (
    <main class="write">
      <div class="guide">
        <h1>Your own lesson</h1>
        <p>
          Each step of the course is one Markdown file. You can change a built-in file, or bring
          your own. There are four kinds:
        </p>
        <ul>
          {Object.values(KINDS).map(([, meaning]) => (
            <li key={meaning}>{meaning}</li>
          ))}
        </ul>
        <select
          aria-label="Start from a built-in step"
          onChange={(event) => startFrom(event.currentTarget)}
        >
          <option value="">Start from a built-in step…</option>
          {Object.entries(KINDS).map(([kind, [label]]) => (
            <optgroup key={kind} label={label}>
              {session.activities
                .filter(({ id }) => id.startsWith(`${kind}=`) && !ownFileIn(id))
                .map(({ id, title }) => (
                  <option key={id} value={id}>
                    {title}
                  </option>
                ))}
            </optgroup>
          ))}
        </select>
        <div class="row-of-buttons">
          <button type="button" class="button" onClick={() => chooser.current?.click()}>
            Choose a file
          </button>
          <button
            type="button"
            class="button"
            onClick={() => download("lesson.md", text, "text/markdown")}
          >
            Download
          </button>
        </div>
        <input
          ref={chooser}
          type="file"
          accept=".md,.markdown,.txt,text/*"
          hidden
          onChange={(event) => choose(event.currentTarget)}
        />
        <button type="button" class="button primary" onClick={() => open(text)}>
          Check it, and open it
        </button>
        <p class="quiet">
          Once it is open, <b>Share</b> gives a link that holds the whole file.{" "}
          <code>spillgate run</code> takes the same file.
        </p>
        <SyntaxReference />
        <VersionHistory kind="answer" id={DRAFT_ID} onRestore={replace} />
      </div>
      <CodeEditor
        label="Your course file"
        language="course"
        value={text}
        onInput={type}
        error={error}
      />
    </main>
  );
}

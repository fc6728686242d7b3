// After a win, offers the handler with the commands that run it under a real worker.

import { useState } from "preact/hooks";
import type { Level } from "#engine";
import { Highlighted } from "../../editor/reference.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { download } from "../../ui/download.ts";
import { Listing } from "../../ui/listing.tsx";
import { TextWithCode } from "../../ui/prose.tsx";
import { commandsOf, HANDLER_FILE, variablesOf } from "./start-script.ts";

const TITLE = "Run it for real";

export function Ship({ level, code }: { level: Level; code: string }) {
  const [open, setOpen] = useState(false);
  const commands = commandsOf(level);
  const variables = variablesOf(level).map((name) => `\`${name}\``);
  const save = (
    <button
      type="button"
      class="button"
      onClick={() => download(HANDLER_FILE, code, "text/javascript")}
    >
      Download
    </button>
  );
  return (
    <>
      <div class="row-of-buttons">
        <button type="button" class="button" onClick={() => setOpen(true)}>
          {TITLE}
        </button>
      </div>
      {open && (
        <Dialog title={TITLE} onClose={() => setOpen(false)}>
          <div class="ship">
            <p>
              <b>1.</b>{" "}
              <a href="manual.html#use-node" target="_blank" rel="noopener">
                Install the program and the npm package
              </a>
              , and save your handler in that project as <code>{HANDLER_FILE}</code>. It needs no
              change.
            </p>
            <Listing text={code} label="Copy handler" otherButton={save}>
              <Highlighted code={code} language="javascript" />
            </Listing>
            <p>
              <b>2.</b>{" "}
              <TextWithCode
                text={`Export ${variables.join(" and ")}, so that the handler reaches your own services. These commands then run this level's tasks under its policy. The requests are real, so start with a test account.`}
              />
            </p>
            <Listing text={commands} label="Copy commands">
              {commands}
            </Listing>
            <p class="quiet">
              To judge{" "}
              <a href="manual.html#use-python" target="_blank" rel="noopener">
                a handler in Python
              </a>
              , run <code>spillgate judge {level.name} -- python3 handler.py</code>.
            </p>
          </div>
        </Dialog>
      )}
    </>
  );
}

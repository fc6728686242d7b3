import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Frame } from "#engine";
import { SyntaxReference } from "../../editor/syntax-reference.tsx";
import type { Run } from "../../player/use-run.ts";
import { useCurrentActivity, useSession } from "../../session.ts";
import type { SavedRun } from "../../share/link.ts";
import { TakeHome } from "../../share/take-home.tsx";
import { DesignPicker } from "./design-picker.tsx";
import { Downloads } from "./downloads.tsx";
import { FreshQueue } from "./fresh-queue.tsx";
import { withSettings } from "./queue-line.ts";
import { Search } from "./search.tsx";
import type { Script, Source } from "./use-script.ts";

const ACTOR_NAMES = {
  client: ["shop", "cafe", "clinic", "school"],
  worker: ["A", "B", "C", "D"],
  operator: ["ops"],
};

export interface PanelProps {
  run: Run<Source>;
  script: Script;
  /** The run with its script as typed. */
  typed: SavedRun;
  editor: ComponentChildren;
  /** The steps of a failure that the search found, while it is on the stage. */
  failure: ComponentChildren;
  waysBack: ComponentChildren;
}

export function SandboxPanel(props: PanelProps & { isReady(): boolean }) {
  const { script, typed } = props;
  const { moment } = props.run;
  const { engine } = useSession();
  /** The settings that the run starts with, and its script without the steps. */
  const [fresh, setFresh] = useState<[Frame, string]>();
  const setUp = () =>
    props.isReady() && Promise.all([engine.ask("frame", 0), engine.ask("fork", 0)]).then(setFresh);
  useCurrentActivity("design=real");
  const present = moment.actors.map(({ name }) => name.toLowerCase());
  const addActor = (role: string, name: string) =>
    script.play(`${typed.script.trimEnd()}\n${role}s ${name}\n`, { step: typed.step });
  return (
    <div class="side">
      <div class="intro">
        <h1>Sandbox</h1>
        {typed.caption ? (
          <blockquote>{typed.caption}</blockquote>
        ) : (
          <p class="quiet">
            Build your own run with the buttons in the diagram, or write it as a script. Then search
            it for a failure.
          </p>
        )}
      </div>
      <div class="side-body">
        {!props.failure && (
          <div class="row-of-buttons">
            {Object.entries(ACTOR_NAMES).map(([role, names]) => {
              const name = names.find((name) => !present.includes(name.toLowerCase()));
              return (
                name && (
                  <button
                    key={role}
                    type="button"
                    class="button small"
                    onClick={() => addActor(role, name)}
                  >
                    Add {role}
                  </button>
                )
              );
            })}
          </div>
        )}
        {props.editor}
        <div class="editor-links">
          <SyntaxReference />
          <a class="link" href="#write">
            Write a lesson
          </a>
        </div>
        <Search
          subject={{ script: typed.script, seed: typed.seed, design: typed.design }}
          onFound={(found) => script.showFailure(found.script)}
        />
        {props.failure || (
          <>
            {props.waysBack}
            <Downloads {...{ typed, moment }} />
            <TakeHome script={typed.script} seed={typed.seed} />
            <div class="row-of-buttons">
              <button type="button" class="button" onClick={setUp}>
                Fresh queue
              </button>
              <DesignPicker script={script} />
            </div>
          </>
        )}
      </div>
      {fresh && (
        <FreshQueue
          settings={fresh[0].after.settings}
          onClose={() => setFresh(undefined)}
          onStart={(changes) => script.replace(withSettings(fresh[1], changes))}
        />
      )}
    </div>
  );
}

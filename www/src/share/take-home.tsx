// The "Get the code" dialog shows a script as a shell, Rust or JavaScript program to copy.

import { useEffect, useState } from "preact/hooks";
import { useSession } from "../session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Listing } from "../ui/listing.tsx";
import { Tabs } from "../ui/tabs.tsx";
import "./take-home.css";

const LANGUAGES = { Shell: "shell", Rust: "rust", JavaScript: "javascript" } as const;
type Tab = keyof typeof LANGUAGES;

/**
 * Splitting a program on this pattern gives code and comment blocks in turn. That is safe because
 * no string in these programs spans lines.
 */
const COMMENTS = /((?:^ *(?:#|\/\/|\/\*\*).*\n)+)/m;

interface Props {
  script: string;
  seed: number;
  title?: string;
}

export function TakeHome(props: Props) {
  const [open, setOpen] = useState(false);
  const [tab, setTab] = useState<Tab>("Shell");
  return (
    <>
      <button type="button" class="link take-over" onClick={() => setOpen(true)}>
        Get the code: shell, Rust or JavaScript
      </button>
      {open && (
        <Dialog title="Get the code" onClose={() => setOpen(false)}>
          <div class="take-home">
            <Tabs
              label="Language"
              names={Object.keys(LANGUAGES)}
              current={tab}
              onPick={(name) => setTab(name as Tab)}
            />
            <Program key={tab} tab={tab} {...props} />
          </div>
        </Dialog>
      )}
    </>
  );
}

function Program({ script, seed, title, tab }: Props & { tab: Tab }) {
  const { engine } = useSession();
  const [program, setProgram] = useState<string | Error>("");
  useEffect(() => {
    engine.ask("recipe", script, seed, LANGUAGES[tab], title).then(setProgram, setProgram);
  }, [engine, script, seed, tab, title]);
  if (program instanceof Error) return <p role="alert">{program.message}</p>;

  return (
    <Listing text={program} label="Copy">
      {program.split(COMMENTS).map((piece, index) => (
        <span key={index} class={index % 2 ? "quiet" : undefined}>
          {piece}
        </span>
      ))}
    </Listing>
  );
}

import { useSession } from "../../session.ts";
import type { SavedRun } from "../../share/link.ts";
import { download } from "../../ui/download.ts";

export function Downloads({ run: { design, step } }: { run: SavedRun }) {
  const { engine } = useSession();
  const saveScript = async () => {
    // The design's name is quoted for the shell, because it can contain any SQL that a learner
    // typed.
    const quoted = /^[\w:]+$/.test(design) ? design : `'${design.replaceAll("'", "'\\''")}'`;
    const command = `spillgate run spillgate.script${design === "real" ? "" : ` --design ${quoted}`}`;
    const replay = `${command.replace(/^/gm, "# ")}\n`;
    download("spillgate.script", replay + (await engine.ask("fork", 2 ** 31)), "text/plain");
  };
  const saveDatabase = async () => {
    download(
      `spillgate-step-${step}.sqlite`,
      new Uint8Array(await engine.ask("database", step)),
      "application/vnd.sqlite3",
    );
  };
  return (
    <div class="row-of-buttons">
      <button type="button" class="button small" onClick={saveScript}>
        Download script
      </button>
      <button type="button" class="button small" onClick={saveDatabase}>
        Download database
      </button>
    </div>
  );
}

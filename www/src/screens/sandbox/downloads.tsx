import type { Overview } from "#engine";
import { useSession } from "../../session.ts";
import type { SavedRun } from "../../share/link.ts";
import type { Moment } from "../../stage/moment.ts";
import { download } from "../../ui/download.ts";
import { shellWord } from "../../ui/shell-word.ts";

/** Returns a run's script. A comment gives the command that replays it, if that needs any flags. */
export function replayable({ script, seed, ...run }: SavedRun, { has_race }: Overview): string {
  const design = run.design.replace(/^(incident:)?own-\w+/, "YOUR-FILE.md");
  // The design's name is quoted for the shell, because it can contain any SQL that a learner typed.
  const flags =
    (design === "real" ? "" : ` --design ${shellWord(design)}`) +
    (has_race && seed !== 0 ? ` --simulated --seed ${seed}` : "");
  return script + (flags && `\n${`spillgate run spillgate.script${flags}`.replace(/^/gm, "# ")}\n`);
}

export function Downloads({ typed, moment }: { typed: SavedRun; moment: Moment }) {
  const { engine } = useSession();
  const { step, overview } = moment;
  const saveScript = () => download("spillgate.script", replayable(typed, overview), "text/plain");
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

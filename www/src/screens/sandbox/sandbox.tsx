// The sandbox screen, where the learner makes the moves. On a flawed design it is a challenge.

import { useLayoutEffect, useState } from "preact/hooks";
import { Player } from "../../player/player.tsx";
import { useControls } from "../../player/use-controls.ts";
import { type Run, useRun } from "../../player/use-run.ts";
import { href, useAddress, useTitle } from "../../route.ts";
import { useSession } from "../../session.ts";
import { pack, type SavedRun } from "../../share/link.ts";
import { AddScriptLine } from "../../stage/action-buttons.tsx";
import { ErrorPage } from "../../ui/error-page.tsx";
import { ChallengePanel } from "./challenge-panel.tsx";
import { DesignComparison } from "./comparison.tsx";
import { SandboxPanel } from "./sandbox-panel.tsx";
import { ScriptEditor } from "./script-editor.tsx";
import "./sandbox.css";

export function SandboxScreen({ start }: { start: SavedRun }) {
  const [source, setSource] = useState(start);
  useLayoutEffect(() => setSource(start), [start]);
  const { run, error } = useRun(source);
  // The editor shows an error that the learner typed. An error in a link leaves no run to show, so
  // it takes the whole screen.
  if (error && (!run || source === start))
    return <ErrorPage title="This run cannot be opened" cause={error} />;
  return run ? (
    <SandboxPlayer {...{ run, source, setSource, error }} untouched={source === start} />
  ) : null;
}

interface Props {
  run: Run;
  /**
   * The requested run. It differs from `run.source` while it loads, or if its script has an error.
   */
  source: SavedRun;
  setSource(source: SavedRun): void;
  error: string | undefined;
  untouched: boolean;
}

function SandboxPlayer({ run, source, setSource, error, untouched }: Props) {
  const { engine, catalogue } = useSession();
  const { moment, saved } = run;
  const challenge = catalogue.challenges.find(({ name }) => name === saved.design);
  const controls = useControls(run.cursor, moment);
  const [comparing, setComparing] = useState(false);
  useLayoutEffect(() => setComparing(false), [challenge]);
  useTitle(challenge?.title ?? "Sandbox");
  const byName = untouched && location.hash.startsWith("#design=");
  useAddress(async () => (byName ? location.hash : href({ run: await pack(saved) })), [saved]);

  const edit = (script: string, step = Number.POSITIVE_INFINITY) =>
    setSource({ ...saved, script, step, beat: null });
  const replace = (script: string, step?: number) => {
    // A history entry lets the browser's Back button restore the moves that are dropped here.
    if (!script.startsWith(saved.script)) history.pushState(null, "", location.href);
    edit(script, step);
  };
  const act = async (line: string) => replace(`${await engine.ask("fork", moment.step)}${line}\n`);
  const editor = <ScriptEditor script={source.script} {...{ error, moment }} onEdit={edit} />;
  return (
    <AddScriptLine.Provider value={comparing ? undefined : act}>
      <Player
        {...{ run, controls, challenge }}
        interactive
        onFork={replace}
        instead={comparing && challenge && <DesignComparison run={run} challenge={challenge} />}
      >
        {challenge ? (
          <ChallengePanel
            key={challenge.name}
            {...{ challenge, run, editor, comparing, setComparing }}
            onReplace={replace}
          />
        ) : (
          <SandboxPanel
            {...{ run, editor }}
            onEdit={edit}
            onReplace={replace}
            onDesign={(design) => setSource({ ...saved, design })}
          />
        )}
      </Player>
    </AddScriptLine.Provider>
  );
}

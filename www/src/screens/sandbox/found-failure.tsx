import { Steps } from "../../player/steps.tsx";
import type { PlaybackControls } from "../../player/use-controls.ts";
import type { Run } from "../../player/use-run.ts";
import { download } from "../../ui/download.ts";
import { replayable } from "./downloads.tsx";

/** The steps of a failure that the search found. It plays on the stage, beside the user's script. */
export function FoundFailure({
  run: { moment, saved },
  controls,
  onClose,
}: {
  run: Run;
  controls: PlaybackControls;
  onClose(): void;
}) {
  const save = () => download("failure.script", replayable(saved, moment.overview), "text/plain");
  return (
    <section class="found-failure broken" aria-label="The failure">
      <h2>The diagram shows this failure</h2>
      <Steps moment={moment} controls={controls} />
      <div class="row-of-buttons">
        <button type="button" class="button small" onClick={onClose}>
          Back to my script
        </button>
        <button type="button" class="button small" onClick={save}>
          Download it
        </button>
      </div>
    </section>
  );
}

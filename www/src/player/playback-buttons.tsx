import { isOver, type Moment } from "../stage/moment.ts";
import { Icon } from "../ui/icon.tsx";
import type { PlaybackControls } from "./use-controls.ts";
import "./playback-buttons.css";

interface Props {
  moment: Moment;
  controls: PlaybackControls;
  /** The label of the Step button once the run is over. */
  nextLabel?: string | undefined;
}

export function PlaybackButtons({ moment, controls, nextLabel }: Props) {
  const over = isOver(moment);
  const { playing, byStatement } = controls;
  return (
    <section class="playback-buttons" aria-label="Playback">
      <button
        type="button"
        class="button"
        aria-disabled={moment.step === 0}
        aria-keyshortcuts="ArrowLeft PageUp"
        onClick={controls.back}
      >
        <Icon name="back" />
        Back
      </button>
      {/* The same button element serves both states, so that it keeps the keyboard's focus. */}
      <button
        type="button"
        class="button primary"
        aria-keyshortcuts="ArrowRight PageDown"
        aria-disabled={over && !nextLabel}
        onClick={controls.advance}
      >
        {(over && nextLabel) || "Step"}
        <Icon name="forward" />
      </button>
      <button type="button" class="button" onClick={controls.togglePlaying}>
        <Icon name={playing ? "pause" : over ? "again" : "play"} />
        {playing ? "Pause" : over ? "Replay" : "Play"}
      </button>
      <div class="options">
        <button
          type="button"
          class="button small"
          aria-pressed={byStatement}
          onClick={() => controls.setByStatement(!byStatement)}
        >
          <Icon name="inside" />
          <span class="words">By SQL statement</span>
        </button>
        <button type="button" class="button small speed" onClick={controls.nextSpeed}>
          Speed {controls.speed}x
        </button>
      </div>
    </section>
  );
}

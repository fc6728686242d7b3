import { Icon } from "../parts/icon.tsx";
import { isOver, type Moment } from "../run/moment.ts";
import type { Controls } from "../run/use-controls.ts";
import "./transport.css";

interface Props {
  moment: Moment;
  controls: Controls;
  /** Where to go once the run is over. */
  next?: string | undefined;
}

export function Transport({ moment, controls, next }: Props) {
  const over = isOver(moment);
  const { playing, byStatement } = controls;
  // One button throughout, so that the keyboard's focus stays on it.
  const advance = () => (over && next ? location.assign(next) : controls.forward());
  return (
    <section class="transport" aria-label="Playback">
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
      <button
        type="button"
        class="button primary"
        aria-disabled={over && !next}
        aria-keyshortcuts="ArrowRight PageDown"
        onClick={advance}
      >
        {over && next ? "Next lesson" : "Step"}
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

// The timeline under the stage: a slider over the whole run, and its sequence diagram.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Moment } from "../stage/moment.ts";
import { lanesOf } from "./lanes.ts";
import { Sequence } from "./sequence.tsx";
import "./timeline.css";

/** A long run shows only a range of its steps. The range moves in jumps of this many. */
const PAGE = 16;

interface Props {
  moment: Moment;
  onSeek(step: number): void;
  /** Buttons for the end of the slider's row. */
  children?: ComponentChildren;
}

export function Timeline({ moment, onSeek, children }: Props) {
  const { step, overview } = moment;
  const total = overview.steps.length;
  const page = Math.floor(step / PAGE);
  const from = Math.max(0, Math.min((page - 1) * PAGE, total - 3 * PAGE));
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // Waiting for the frame spares a layout, since the stage needs one then anyway.
    const frame = requestAnimationFrame(() => scroller.current && showCurrent(scroller.current));
    return () => cancelAnimationFrame(frame);
  }, [step, overview]);
  const leases = overview.steps.slice(0, moment.finished).flatMap(({ leases }) => leases);
  return (
    <div class="timeline" style={{ "--lanes": total && lanesOf(moment).names.length }}>
      <div class="timeline-bar">
        <span class="position">
          Step <b>{step}</b> of {total}
        </span>
        <input
          type="range"
          aria-label="Position in the run"
          aria-valuetext={`Step ${step} of ${total}`}
          max={total}
          value={step}
          onInput={(event) => onSeek(event.currentTarget.valueAsNumber)}
        />
        {leases.length > 0 && (
          <span class="legend quiet" aria-hidden="true">
            <i class="bar lease" /> lease
            {leases.some(({ live }) => !live) && (
              <>
                <i class="bar lapsed" /> lease lost, worker unaware
              </>
            )}
          </span>
        )}
        {children}
      </div>
      {total > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll this area
        <div class="scroller" ref={scroller} tabIndex={0} role="img" aria-label="Sequence diagram">
          <Sequence {...{ moment, from, onSeek }} to={from + 3 * PAGE} />
        </div>
      )}
    </div>
  );
}

/** Scrolls sideways if the current step is not well inside the view. */
function showCurrent(scroller: HTMLElement): void {
  const { offsetLeft = 0, offsetWidth = 0 } = scroller.querySelector<HTMLElement>(".current") ?? {};
  const { scrollLeft, clientWidth } = scroller;
  const share = (offsetLeft + offsetWidth / 2 - scrollLeft) / clientWidth;
  if (share < 0.3 || share > 0.85) scroller.scrollLeft = offsetLeft - 0.6 * clientWidth;
}

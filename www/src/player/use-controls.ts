// The behaviour of Back, Step and Play, and their keyboard shortcuts.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { isOver, type Moment } from "../stage/moment.ts";
import type { Cursor } from "./cursor.ts";

const MS_PER_STEP = 2000;
const SPEEDS = [1, 2, 4, 0.5];

export interface PlaybackControls {
  playing: boolean;
  speed: number;
  byStatement: boolean;
  back(): void;
  /** Moves one step forward. At the end of the run, it opens the next activity. */
  advance(): void;
  seek(step: number, statementsRun?: number): void;
  togglePlaying(): void;
  nextSpeed(): void;
  setByStatement(on: boolean): void;
}

/** Returns the playback controls of a run. `next` is the URL to open when the run is over. */
export function useControls(cursor: Cursor, moment: Moment, next?: string): PlaybackControls {
  const [played, setPlayed] = useState<Cursor>();
  const [speed, setSpeed] = useState(1);
  const [byStatement, setByStatement] = useState(false);
  const playing = played === cursor;
  const over = isOver(moment);
  const paused = (move: () => void) => {
    setPlayed(undefined);
    move();
  };
  const forward = () => paused(() => cursor.forward(byStatement));
  const controls: PlaybackControls = {
    playing,
    speed,
    byStatement,
    setByStatement,
    back: () => paused(() => cursor.back(byStatement)),
    advance: () => (over && next ? location.assign(next) : forward()),
    seek: (step, statementsRun) => paused(() => cursor.seek(step, statementsRun)),
    nextSpeed: () => setSpeed(SPEEDS[SPEEDS.indexOf(speed) + 1] ?? 1),
    togglePlaying() {
      setPlayed(playing ? undefined : cursor);
      if (playing) return;
      if (over) cursor.seek(0);
      else cursor.forward(byStatement);
    },
  };

  useEffect(() => {
    if (!playing) return;
    const advance = () => (over ? setPlayed(undefined) : cursor.forward(byStatement));
    const timer = setTimeout(advance, over ? 300 : MS_PER_STEP / speed);
    return () => clearTimeout(timer);
  }, [playing, over, moment.step, moment.statementsRun, speed, byStatement, cursor]);

  useLayoutEffect(() => {
    const keys: Record<string, (event: KeyboardEvent) => void> = {
      ArrowRight: forward,
      // PageDown also opens the next activity, because a presenter's remote has no other key for
      // that. When the key is held down, it stops at the end of the run.
      PageDown: ({ repeat }) => (repeat ? forward() : controls.advance()),
      ArrowLeft: controls.back,
      PageUp: controls.back,
      "Shift+ArrowRight": () => paused(() => cursor.forward(true)),
      "Shift+ArrowLeft": () => paused(() => cursor.back(true)),
      Home: () => controls.seek(0),
      End: () => controls.seek(Number.POSITIVE_INFINITY),
    };
    const onKey = (event: KeyboardEvent) => {
      const act = keys[(event.shiftKey ? "Shift+" : "") + event.key];
      const typing = (event.target as Element).closest(
        "textarea, select, dialog, [popover], input:not([type=range])",
      );
      if (!act || typing || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      act(event);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return controls;
}

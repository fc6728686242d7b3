// The cursor moves back and forth through a run that the engine has loaded.

import type { Frame } from "#engine";
import type { Engine } from "../engine/client.ts";
import type { FrameInView, Position } from "../stage/moment.ts";

/** The frame cache is large enough for any whole lesson. */
const FRAMES_KEPT = 64;

type Move = (from: FrameInView) => Promise<Position> | Position;

/** Moves are taken in order, so no key press is lost while the engine answers an earlier one. */
export class Cursor {
  private moves: Move[] = [];
  private moving = false;
  private closed = false;
  private frames = new Map<number, Promise<Frame>>();

  constructor(
    private engine: Engine,
    private shown: FrameInView,
    private show: (shown: FrameInView) => void,
  ) {
    this.prepareAhead();
  }

  /** Jumps to a position. Waiting moves are dropped, so that the stage keeps up with a drag. */
  seek(step: number, statementsRun: number | null = null): void {
    this.moves = [];
    this.push(() => ({ step, statementsRun }));
  }

  forward(byStatement: boolean): void {
    this.push(async ({ step, statementsRun, frame, overview }) => {
      if (statementsRun !== null) {
        return {
          step,
          statementsRun:
            byStatement && statementsRun < frame.statements.length ? statementsRun + 1 : null,
        };
      }
      if (step === overview.steps.length) return { step, statementsRun };
      const inside = byStatement && (await this.frame(step + 1)).statements.length > 0;
      return { step: step + 1, statementsRun: inside ? 1 : null };
    });
  }

  back(byStatement: boolean): void {
    this.push(({ step, statementsRun, frame }) => {
      const earlier = statementsRun === null ? frame.statements.length : statementsRun - 1;
      return byStatement && earlier > 0
        ? { step, statementsRun: earlier }
        : { step: step - 1, statementsRun: null };
    });
  }

  /** Stops the cursor. Call it when the engine loads another run. */
  close(): void {
    this.moves = [];
    this.closed = true;
  }

  /** Fetches the next frames in advance, one at a time so that other requests do not wait long. */
  private async prepareAhead(): Promise<void> {
    const { step: from, overview } = this.shown;
    const to = Math.min(
      overview.steps.length,
      from + (overview.steps.length < FRAMES_KEPT ? FRAMES_KEPT : 1),
    );
    for (let step = from + 1; step <= to && !this.closed; step++) await this.frame(step);
  }

  private frame(step: number): Promise<Frame> | Frame {
    if (step === this.shown.step) return this.shown.frame;
    if (this.frames.size > FRAMES_KEPT) this.frames.clear();
    const frame = this.frames.get(step) ?? this.engine.ask("frame", step);
    this.frames.set(step, frame);
    return frame;
  }

  private async push(move: Move): Promise<void> {
    if (this.closed) return;
    this.moves.push(move);
    if (this.moving) return;
    this.moving = true;
    try {
      for (let next = this.moves.shift(); next; next = this.moves.shift()) {
        const position = await next(this.shown);
        const step = Math.max(0, Math.min(position.step, this.shown.overview.steps.length));
        const movedForward = step === this.shown.step + 1;
        this.shown = {
          ...this.shown,
          step,
          statementsRun: position.statementsRun,
          frame: await this.frame(step),
        };
        if (this.closed) return;
        this.show(this.shown);
        if (movedForward) this.prepareAhead();
      }
    } finally {
      this.moving = false;
    }
  }
}

// A moment is everything that the page shows at one position in a run. The position can be between
// two steps or inside a transaction.

import type {
  Frame,
  LeaseSpan,
  Overview,
  Panel,
  Scene,
  StepSummary,
  Stored,
  TracedStatement,
} from "#engine";

/**
 * A position in a run. `statementsRun` counts the step's statements that have run, or is null after the
 * step.
 */
export interface Position {
  step: number;
  statementsRun: number | null;
}

export interface FrameInView extends Position {
  overview: Overview;
  frame: Frame;
}

export interface Moment extends FrameInView, Scene {
  summary: StepSummary | undefined;
  /** The statements of this step that have run so far. */
  statements: TracedStatement[];
  /**
   * The rows that other connections see. `stored` holds the rows that the open transaction sees.
   */
  committed: Stored;
  /** The rows that a transaction had written before a crash rolled it back. */
  lost: Stored | undefined;
  leases: LeaseSpan[];
  /** The number of steps that have finished. */
  finished: number;
}

export function momentOf(shown: FrameInView): Moment {
  const { frame, step, statementsRun, overview } = shown;
  const summary = overview.steps[step - 1];
  const statements = frame.statements.slice(0, statementsRun ?? undefined);
  const writtenBy = (statements: TracedStatement[]) =>
    statements.findLast(({ stored }) => stored)?.stored ?? undefined;
  const commit = statements.findLastIndex(({ name }) => name === "commit");
  if (statementsRun === null) {
    const lost = summary?.crash ? writtenBy(statements.slice(commit + 1)) : undefined;
    const [committed, leases] = [frame.after.stored, summary?.leases ?? []];
    return {
      ...shown,
      ...frame.after,
      summary,
      statements,
      committed,
      lost,
      leases,
      finished: step,
    };
  }
  return {
    ...shown,
    ...frame.before,
    world: { ...frame.before.world, tick: frame.after.world.tick },
    stored: writtenBy(statements) ?? frame.before.stored,
    committed: writtenBy(statements.slice(0, commit + 1)) ?? frame.before.stored,
    summary,
    statements,
    lost: undefined,
    leases: overview.steps[step - 2]?.leases ?? [],
    finished: step - 1,
  };
}

/** Makes a moment from a single scene that belongs to no run. */
export function momentOfScene(scene: Scene): Moment {
  const overview = { steps: [], reveal: 0, has_race: false, broken: null };
  const nothing = {
    statements: [],
    narration: null,
    transitions: [],
    command: null,
    reply: null,
    buttons: [],
  };
  return momentOf({
    overview,
    step: 0,
    statementsRun: null,
    frame: { ...nothing, before: scene, after: scene },
  });
}

export function isOver({ finished, overview }: Moment): boolean {
  return finished === overview.steps.length;
}

/** `show` lists the optional panels that the stage draws. */
export interface StageProps {
  moment: Moment;
  show: Panel[];
}

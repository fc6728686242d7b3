// A moment is everything that the page shows at one position in a run. The position can be between
// two steps or inside a transaction.

import type {
  Check,
  Frame,
  LeaseSpan,
  Overview,
  Panel,
  Rollback,
  Scene,
  StepSummary,
  Stored,
  TracedStatement,
  Transition,
} from "#engine";

/**
 * A position in a run. `statementsRun` counts the step's statements that have run, or is null after
 * the step.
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
  /** The checks that those statements made. */
  checks: Check[];
  /** The transitions that this step has made so far. */
  transitions: Transition[];
  /** The rows that other connections see. `stored` holds those that the open transaction sees. */
  committed: Stored;
  /** What this step's crash undid, with the rows as they were just before it. */
  rollback: (Rollback & { stored: Stored | undefined }) | undefined;
  leases: LeaseSpan[];
  /** The number of steps that have finished. */
  finished: number;
  /** Whether the run comes from the judge of handlers, whose ticks are milliseconds. */
  isOfHandler?: boolean;
}

const writtenBy = (statements: TracedStatement[]) =>
  statements.findLast(({ stored }) => stored)?.stored ?? undefined;

export function momentOf(shown: FrameInView): Moment {
  const { frame, step, statementsRun, overview } = shown;
  const summary = overview.steps[step - 1];
  const statements = frame.statements.slice(0, statementsRun ?? undefined);
  const progress = frame.progress.slice(0, statements.length);
  const common = {
    ...shown,
    summary,
    statements,
    checks: progress.flatMap(({ check }) => check ?? []),
  };
  if (statementsRun === null) {
    return {
      ...common,
      ...frame.after,
      transitions: summary?.transitions ?? [],
      committed: frame.after.stored,
      rollback: frame.rollback ? { ...frame.rollback, stored: writtenBy(statements) } : undefined,
      leases: summary?.leases ?? [],
      finished: step,
    };
  }
  const commit = statements.findLastIndex(({ name }) => name === "commit");
  return {
    ...common,
    ...frame.before,
    tick: frame.after.tick,
    stored: writtenBy(statements) ?? frame.before.stored,
    transitions: progress.at(-1)?.transitions ?? [],
    committed: writtenBy(statements.slice(0, commit + 1)) ?? frame.before.stored,
    rollback: undefined,
    leases: overview.steps[step - 2]?.leases ?? [],
    finished: step - 1,
  };
}

export function isOver({ finished, overview }: Moment): boolean {
  return finished === overview.steps.length;
}

export function isInTransaction({ statementsRun, statements }: Moment): boolean {
  return statementsRun !== null && statements.at(-1)?.name !== "commit";
}

/** Returns the step's summary once the step has ended, so that no view shows its result early. */
export function endedStep({ statementsRun, summary }: Moment): StepSummary | undefined {
  return statementsRun === null ? summary : undefined;
}

/** `show` lists the optional panels that the stage draws. */
export interface StageProps {
  moment: Moment;
  show: Panel[];
}

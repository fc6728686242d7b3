// Reads the main path in src/course/main-path.md: the steps that a newcomer follows, idea by idea.

import text from "../../../src/course/main-path.md";

/** A step's place on the main path. */
export interface PathStep {
  /** The id of the activity. */
  id: string;
  idea: string;
  /** What the step does for its idea, such as "The harm" or "Your code". */
  role: string;
}

const [opening = "", ...sections] = text.split("\n## ");

const steps = sections.flatMap((section): PathStep[] => {
  const idea = section.slice(0, section.indexOf("\n"));
  return [...section.matchAll(/^- (.+): (.+)$/gm)].map(([, role = "", id = ""]) => ({
    id,
    idea,
    role,
  }));
});

export const MAIN_PATH = {
  address: "#path",
  lead: opening.trim().split("\n\n")[1],
  ideas: [...new Set(steps.map(({ idea }) => idea))],
  steps,
};

export function pathStepOf(id: string): PathStep | undefined {
  return steps.find((step) => step.id === id);
}

/** Returns the first step that is not done. */
export function stepToResume(done: ReadonlySet<string>): PathStep | undefined {
  return steps.find(({ id }) => !done.has(id));
}

// The course as an ordered list of activities. An activity is a lesson, an experiment, a level, an
// exercise, an incident, a challenge or a chapter's questions. The page's text calls it a step.

import type { Catalogue, Chapter, Experiment } from "#engine";
import { MAIN_PATH, pathStepOf } from "./main-path.ts";

export const PARTS = ["Understand", "Implement", "Debug", "Design"] as const;
export type Part = (typeof PARTS)[number];

export interface Activity {
  /** The id is the activity's URL fragment without the `#`. It is also its key in the notebook. */
  id: string;
  title: string;
  chapter: Chapter;
  part: Part;
}

interface Listed {
  name: string;
  title: string;
  chapter: string;
}

export function listActivities(catalogue: Catalogue, experiments: Experiment[]): Activity[] {
  const { chapters, lessons, levels, exercises, incidents, challenges } = catalogue;
  const overload = experiments.map((experiment) => ({ ...experiment, chapter: "Overload" }));
  return chapters.flatMap((chapter) => {
    const listed = (part: Part, field: string, all: Listed[]) =>
      all
        .filter((each) => each.chapter === chapter.title)
        .map(({ name, title }) => ({ id: `${field}=${name}`, title, chapter, part }));
    const questions = { name: chapter.name, title: "What still holds?", chapter: chapter.title };
    return [
      ...listed("Understand", "lesson", lessons),
      ...listed("Understand", "overload", overload),
      ...listed("Implement", "handler", levels),
      ...listed("Implement", "exercise", exercises),
      ...listed("Debug", "incident", incidents),
      ...listed("Debug", "design", challenges),
      ...listed("Design", "questions", chapter.questions.length > 0 ? [questions] : []),
    ];
  });
}

/** Returns the next activity of the main path or, from one that is off it, the next one off it. */
export function nextActivity(activities: Activity[], activity: Activity): Activity | undefined {
  const step = pathStepOf(activity.id);
  if (!step)
    return activities.slice(activities.indexOf(activity) + 1).find(({ id }) => !pathStepOf(id));
  const next = MAIN_PATH.steps[MAIN_PATH.steps.indexOf(step) + 1];
  return activities.find(({ id }) => id === next?.id);
}

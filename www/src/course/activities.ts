// The course as one line of stops: in each chapter Understand, Implement, Debug, Design.

import type { Catalogue, Chapter, Experiment } from "#engine";

export const PARTS = ["Understand", "Implement", "Debug", "Design"] as const;
export type Part = (typeof PARTS)[number];

export interface Activity {
  /** Its address without the `#`, and its name in the notebook. */
  id: string;
  title: string;
  chapter: Chapter;
  part: Part;
  /** More practice, which Next passes by. */
  extra: boolean;
}

interface Listed {
  name: string;
  title: string;
  chapter: string;
}

export function listActivities(catalogue: Catalogue, experiments: Experiment[]): Activity[] {
  const { chapters, lessons, exercises, incidents, challenges } = catalogue;
  const overload = experiments.map((experiment) => ({ ...experiment, chapter: "Overload" }));
  return chapters.flatMap((chapter) => {
    const listed = (part: Part, field: string, all: Listed[]) =>
      all
        .filter((each) => each.chapter === chapter.title)
        .map(({ name, title }) => ({
          id: `${field}=${name}`,
          title,
          chapter,
          part,
          extra: field === "design",
        }));
    const questions = { name: chapter.name, title: "What still holds?", chapter: chapter.title };
    return [
      ...listed("Understand", "lesson", lessons),
      ...listed("Understand", "overload", overload),
      ...listed("Implement", "exercise", exercises),
      ...listed("Debug", "incident", incidents),
      ...listed("Debug", "design", challenges),
      ...listed("Design", "questions", chapter.questions.length > 0 ? [questions] : []),
    ];
  });
}

/** From one piece of extra practice, the next is offered too. */
export function nextActivity(activities: Activity[], activity: Activity): Activity | undefined {
  return activities
    .slice(activities.indexOf(activity) + 1)
    .find(({ extra }) => activity.extra || !extra);
}

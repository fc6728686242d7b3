// Opens a user's own course file, and adds it to the session as one more activity.

import type { Chapter } from "#engine";
import type { Route } from "../route.ts";
import type { Session } from "../session.ts";
import { packJson } from "../share/link.ts";
import { nameOf, ownFileIn, rememberOwnFile } from "../share/own-links.ts";

const CHAPTER: Chapter = {
  name: "own",
  title: "A user's file",
  summary: "",
  needs: [],
  questions: [],
  elsewhere: "",
};

/** The key under which the notebook keeps the file that the user is writing. */
export const DRAFT_ID = "write";

type Kind = keyof Pick<Route, "lesson" | "design" | "incident" | "exercise">;

/** Returns the file's kind and name. If the file has a mistake, the error names its line. */
export async function openOwnFile(
  { engine, catalogue, activities }: Session,
  text: string,
): Promise<{ kind: Kind; name: string }> {
  const name = nameOf(text);
  const [file, packed] = await Promise.all([engine.ask("openFile", name, text), packJson(text)]);
  if (!ownFileIn(name)) {
    rememberOwnFile(name, { text, packed });
    if (file.kind === "lesson") catalogue.lessons.push(file.step);
    if (file.kind === "design") catalogue.challenges.push(file.step);
    if (file.kind === "incident") catalogue.incidents.push(file.step);
    if (file.kind === "exercise") catalogue.exercises.push(file.step);
    const id = `${file.kind}=${name}`;
    activities.push({
      id,
      title: file.step.title,
      chapter: CHAPTER,
      part: "Understand",
    });
  }
  return { kind: file.kind, name };
}

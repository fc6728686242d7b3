// The Course dialog shows the main path, or the activities of one chapter, and links to each.

import { useState } from "preact/hooks";
import type { Chapter } from "#engine";
import { type Activity, PARTS, type Part } from "../course/activities.ts";
import { MAIN_PATH, pathStepOf } from "../course/main-path.ts";
import { ActivityLink } from "../course/navigation.tsx";
import { PathList, ResumeButton } from "../course/path-list.tsx";
import { useProgress } from "../notebook/use-entry.ts";
import { href } from "../route.ts";
import { useSession } from "../session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { SearchResults } from "./course-search.tsx";
import "./course-map.css";

const AIMS: Record<Part, string> = {
  Understand: "Predict, then watch",
  Implement: "Write a handler or some SQL",
  Debug: "Find a bug, or break a design",
  Design: "Answer design questions",
};

interface EntryProps {
  title: string;
  steps: { id: string }[];
  picked: boolean;
  onPick(): void;
}

/** A button that opens the main path or a chapter, and shows how much of it is done. */
function Entry({ title, steps, picked, onPick }: EntryProps) {
  const done = useProgress();
  const finished = steps.filter(({ id }) => done.has(id)).length;
  return (
    <button type="button" aria-pressed={picked} autofocus={picked} onClick={onPick}>
      <b>{title}</b>
      <span class="quiet">
        {finished}/{steps.length}
        <span class="visually-hidden"> done</span>
      </span>
      <i style={{ "--done": finished / steps.length }} />
    </button>
  );
}

function ChapterSteps({ chapter, current }: { chapter: Chapter; current: Activity | undefined }) {
  const listed = useSession().activities.filter((activity) => activity.chapter === chapter);
  return (
    <section aria-label={chapter.title}>
      <h3>{chapter.title}</h3>
      <p>{chapter.summary}</p>
      <p class="quiet">This chapter builds on: {chapter.needs.join("; ")}.</p>
      <div class="parts">
        {PARTS.map((part) => {
          const own = listed.filter((activity) => activity.part === part);
          return (
            own.length > 0 && (
              <div key={part}>
                <h4>
                  <span class="label">{part}</span> <span class="quiet">{AIMS[part]}</span>
                </h4>
                {own.map((activity) => (
                  <ActivityLink key={activity.id} {...{ activity, current }} />
                ))}
              </div>
            )
          );
        })}
      </div>
    </section>
  );
}

export function CourseMap(props: { current: Activity | undefined; onClose(): void }) {
  const { current, onClose } = props;
  const { catalogue, activities } = useSession();
  const deeper = activities.filter(({ id }) => !pathStepOf(id));
  const chapters = catalogue.chapters.filter((one) =>
    deeper.some(({ chapter }) => chapter === one),
  );
  // With no chapter picked, the dialog shows the main path.
  const [picked, pick] = useState(
    chapters.find((chapter) => chapter === current?.chapter && deeper.includes(current)),
  );
  const [query, setQuery] = useState("");
  return (
    <Dialog title="Course" onClose={onClose}>
      <input
        type="search"
        class="course-query"
        aria-label="Search the course"
        placeholder="Search the course, such as “visibility timeout”"
        onInput={(event) => setQuery(event.currentTarget.value.trim())}
      />
      {query && <SearchResults {...{ query, current }} />}
      <div class="course-map" hidden={query !== ""}>
        <fieldset aria-label="Chapters">
          <Entry
            title="The main path"
            steps={MAIN_PATH.steps}
            picked={!picked}
            onPick={() => pick(undefined)}
          />
          <span class="label">Going deeper</span>
          {chapters.map((chapter) => (
            <Entry
              key={chapter.name}
              title={chapter.title}
              steps={activities.filter((activity) => activity.chapter === chapter)}
              picked={chapter === picked}
              onPick={() => pick(chapter)}
            />
          ))}
        </fieldset>
        {picked ? (
          <ChapterSteps chapter={picked} current={current} />
        ) : (
          <section aria-label="The main path">
            <p class="lead">{MAIN_PATH.lead}</p>
            <PathList current={current} />
          </section>
        )}
      </div>
      <div class="course-foot">
        <a class="link" href={href({ plan: "workshop" })}>
          Teach a 60-minute workshop
        </a>
        <a class="link" href="#write">
          Write your own lesson
        </a>
        <a class="link" href="manual.html">
          Read the manual
        </a>
        <ResumeButton primary />
      </div>
    </Dialog>
  );
}

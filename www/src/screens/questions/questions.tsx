// Design: the conditions change. The learner answers first, and then compares.

import type { Chapter, Question } from "#engine";
import "../../ui/article.css";
import { useState } from "preact/hooks";
import { Onward, StopLabel, usePresenterKey, useStop } from "../../course/navigation.tsx";
import { SavedText } from "../../notebook/saved-text.tsx";
import { useTitle } from "../../route.ts";
import { useSession, useShared } from "../../session.ts";
import { Line, Prose } from "../../ui/prose.tsx";
import { Farewell } from "./course-end.tsx";
import { Levels } from "./levels.tsx";
import "./questions.css";

export function Questions({ chapter }: { chapter: Chapter }) {
  const id = `questions=${chapter.name}`;
  const [compared, setCompared] = useState<Question[]>([]);
  const [seen, setSeen] = useState<Question[]>([]);
  const done = chapter.questions.every((each) => seen.includes(each));
  const { path } = useSession();
  const place = useStop(id, done);
  usePresenterKey(place);
  useTitle(`${chapter.title}: what still holds?`);
  useShared(`#${id}`);
  return (
    <main class="essay">
      <div>
        <header>
          <StopLabel stop={place.stop} />
          <h1>{place.stop.title}</h1>
          <p class="quiet">
            The conditions change. Say what holds, what breaks and what you would do, and only then
            compare. What you write stays in this browser.
          </p>
        </header>
        {chapter.questions.map((each, index) => {
          const open = compared.includes(each);
          return (
            <section key={each.question} class="question">
              <h2 class="label">Question {index + 1}</h2>
              <p>
                <Line text={each.question} />
              </p>
              <SavedText
                kind="answer"
                id={`${id}/${index + 1}`}
                label={`Your answer to question ${index + 1}`}
                rows={3}
              />
              <button
                type="button"
                class="button"
                aria-expanded={open}
                onClick={() => {
                  setSeen([...seen, each]);
                  setCompared(
                    open ? compared.filter((other) => other !== each) : [...compared, each],
                  );
                }}
              >
                {open ? "Hide the reference answer" : "Show a reference answer"}
              </button>
              {open && (
                <>
                  <div class="side-note good">
                    <Prose text={each.answer} />
                  </div>
                  <div class="side-note refused">
                    <h3 class="label">A common mistake</h3>
                    <Prose text={each.mistake} />
                  </div>
                </>
              )}
            </section>
          );
        })}
        <Levels />
        {place.stop === path.at(-1) && <Farewell />}
        <Onward place={place} primary={done} />
      </div>
    </main>
  );
}

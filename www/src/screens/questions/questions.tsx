// The questions screen asks a chapter's design questions. The learner writes an answer, and then
// compares it with a reference answer.

import type { Chapter, Question } from "#engine";
import "../../ui/article.css";
import { useState } from "preact/hooks";
import {
  ActivityLabel,
  NextButton,
  useActivity,
  usePresenterKey,
} from "../../course/navigation.tsx";
import { SavedText } from "../../notebook/saved-text.tsx";
import { useTitle } from "../../route.ts";
import { useSession, useShareTarget } from "../../session.ts";
import { Prose, TextWithTerms } from "../../ui/prose.tsx";
import { CourseEnd } from "./course-end.tsx";
import { Levels } from "./levels.tsx";
import "./questions.css";

export function QuestionsScreen({ chapter }: { chapter: Chapter }) {
  const id = `questions=${chapter.name}`;
  const [compared, setCompared] = useState<Question[]>([]);
  const [seen, setSeen] = useState<Question[]>([]);
  const done = chapter.questions.every((each) => seen.includes(each));
  const { activities } = useSession();
  const navigation = useActivity(id, done);
  usePresenterKey(navigation);
  useTitle(`${chapter.title}: what still holds?`);
  useShareTarget(`#${id}`);
  return (
    <main class="article">
      <div>
        <header>
          <ActivityLabel activity={navigation.activity} />
          <h1>{navigation.activity.title}</h1>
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
                <TextWithTerms text={each.question} />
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
        {navigation.activity === activities.at(-1) && <CourseEnd />}
        <NextButton navigation={navigation} primary={done} />
      </div>
    </main>
  );
}

// The questions screen asks a chapter's design questions. The learner writes an answer, and then
// compares it with a reference answer.

import type { Chapter } from "#engine";
import "../../ui/article.css";
import { Elsewhere } from "../../course/elsewhere.tsx";
import { ActivityLabel, NextButton, useActivity } from "../../course/navigation.tsx";
import { usePresenterKey } from "../../course/presenter.ts";
import { useNotebook } from "../../notebook/use-entry.ts";
import { useTitle } from "../../route.ts";
import { useShareTarget } from "../../session.ts";
import { Levels } from "./levels.tsx";
import { QuestionCard } from "./question-card.tsx";
import "./questions.css";

export function QuestionsScreen({ chapter }: { chapter: Chapter }) {
  const id = `questions=${chapter.name}`;
  const notebook = useNotebook();
  const compared = chapter.questions.every(
    (_, index) => notebook.versions("progress", `${id}/${index + 1}`).at(-1)?.value,
  );
  const navigation = useActivity(id, compared);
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
            Each question changes one condition. Write down what would break and what you would do,
            and then compare your answer with ours. Your writing is saved only in this browser. You
            can export it from Notes.
          </p>
        </header>
        {chapter.questions.map((question, index) => (
          <QuestionCard key={index} question={question} activity={id} number={index + 1} />
        ))}
        <Elsewhere chapter={chapter} />
        <Levels />
        <NextButton navigation={navigation} primary={navigation.done} />
      </div>
    </main>
  );
}

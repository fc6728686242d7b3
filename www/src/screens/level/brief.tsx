// The reading matter of a level: its story and promises, the API, and after a win the answers.

import type { ComponentChildren } from "preact";
import type { Chapter, Level } from "#engine";
import { Elsewhere } from "../../course/elsewhere.tsx";
import { Hints } from "../../course/hints.tsx";
import { Highlighted, Reference } from "../../editor/reference.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Prose, TextWithTerms } from "../../ui/prose.tsx";
import api from "./api.md";
import { tasksOf } from "./start-script.ts";

const SECTIONS = api
  .trim()
  .split("\n\n")
  .map((section) => section.split("\n"));

function Reading({ children }: { children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll this area
    <div class="reading" tabIndex={0}>
      {children}
    </div>
  );
}

export function Story({ level, onShowAnswer }: { level: Level; onShowAnswer(): void }) {
  const needed = SECTIONS.flat().filter((row) =>
    level.uses.some((word) => row.split(" | ")[0]?.includes(word)),
  );
  return (
    <Reading>
      <div class="story">
        <Prose text={level.story} />
      </div>
      <section class="promises">
        <h2 class="label">Your handler must keep these promises</h2>
        <ul>
          {level.promises.map((promise) => (
            <li key={promise}>
              <Icon name="dot" />
              <span>
                <TextWithTerms text={promise} />
              </span>
            </li>
          ))}
        </ul>
      </section>
      <section>
        <h2 class="label">You may need these. The API tab has more.</h2>
        <Reference rows={needed} language="javascript" />
      </section>
      <section>
        <h2 class="label">What can go wrong</h2>
        <Prose text={level.conditions} />
      </section>
      <section>
        <h2 class="label">The tasks in the queue, and their payloads</h2>
        <pre>
          {tasksOf(level)
            .map(({ id, payload }) => `${id}  ${payload}`)
            .join("\n")}
        </pre>
      </section>
      <Hints hints={level.hints} last="Show an answer" onLast={onShowAnswer} />
    </Reading>
  );
}

export function Api({ level }: { level: Level }) {
  // A heading in lower case names a service, which is shown only if the level has it.
  const isShown = (title: string) =>
    title !== title.toLowerCase() || level.start.includes(`service ${title}`);
  return (
    <Reading>
      {SECTIONS.map(
        ([title = "", ...rows]) =>
          isShown(title) && (
            <section key={title}>
              <h2 class="label">{title}</h2>
              <Reference rows={rows} language="javascript" />
            </section>
          ),
      )}
      <p class="quiet">
        The services' URLs are in <code>process.env</code>. The clock and the random numbers are
        simulated, so a wait takes no real time. One tick on the stage is one millisecond.{" "}
        <code>console.log</code> prints at its step of the run.
      </p>
    </Reading>
  );
}

export function Answers({ level, chapter }: { level: Level; chapter: Chapter }) {
  return (
    <Reading>
      <section class="explanation story">
        <Prose text={level.explanation} />
      </section>
      {(["JavaScript", "Python"] as const).map((name) => {
        const language = name === "Python" ? "python" : "javascript";
        return (
          <section key={name}>
            <h2 class="label">An answer in {name}</h2>
            <pre>
              <Highlighted code={level[language]} language={language} />
            </pre>
          </section>
        );
      })}
      <Elsewhere chapter={chapter} />
    </Reading>
  );
}

// The overview of the main path. It is also where the path ends, so it says what to do next.

import "../../ui/article.css";
import { MAIN_PATH } from "../../course/main-path.ts";
import { PathList, ResumeButton } from "../../course/path-list.tsx";
import { useProgress } from "../../notebook/use-entry.ts";
import { href, useTitle } from "../../route.ts";
import { useShareTarget } from "../../session.ts";

export function PathScreen() {
  useTitle("The main path");
  useShareTarget(MAIN_PATH.address);
  const progress = useProgress();
  const { steps } = MAIN_PATH;
  const done = steps.filter(({ id }) => progress.has(id)).length;
  return (
    <main class="article">
      <div>
        <header>
          <span class="label">
            {done} of {steps.length} parts done
          </span>
          <h1>{done === steps.length ? "You have finished the main path" : "The main path"}</h1>
          <p class="quiet">{MAIN_PATH.lead}</p>
        </header>
        <PathList />
        <ResumeButton primary />
        <section class="explanation">
          <h2>After the main path</h2>
          <ul class="points">
            <li>
              <a href={href({ handler: "agent" })}>The research agent</a> is a last level that
              combines these ideas.
            </li>
            <li>
              In <a href={href({ design: "real" })}>the sandbox</a>, you can script an incident from
              your own system and search it for failures.
            </li>
            <li>The Course menu has more lessons, exercises and incidents on each topic.</li>
            <li>
              <a href="manual.html#use-overnight">The overnight job</a> in the manual runs real work
              on this queue.
            </li>
          </ul>
        </section>
      </div>
    </main>
  );
}

import { useState } from "preact/hooks";
import type { Comparison, Difference, Lesson } from "#engine";
import type { Engine } from "../engine/client.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { href } from "../route.ts";
import "./run-all.css";

interface Report extends Comparison {
  seed: number;
  milliseconds: number;
}

export function RunAll({ engine, lessons }: { engine: Engine; lessons: Lesson[] }) {
  const [report, setReport] = useState<Report>();
  const [open, setOpen] = useState(false);
  const run = async () => {
    const [seed, start] = [(report?.seed ?? 0) + 1, performance.now()];
    const comparison = await engine.ask("runAll", seed);
    setReport({ ...comparison, seed, milliseconds: performance.now() - start });
    setOpen(true);
  };
  const matching = report?.scenarios.filter(({ differences }) => differences.length === 0).length;
  const allMatch = matching === report?.scenarios.length && report?.limits.length === 0;
  const limits = report?.limits.length ? ", but the limits differ" : "";
  const headline = `${matching} of ${report?.scenarios.length} match${limits}`;
  return (
    <>
      <button
        type="button"
        class={`button run-all ${report ? (allMatch ? "good" : "broken") : ""}`}
        onClick={run}
      >
        {report && <Icon name={allMatch ? "check" : "cross"} />}
        {report ? `Run all: ${headline}` : "Run all"}
      </button>
      {open && report && (
        <Dialog title={headline} onClose={() => setOpen(false)}>
          <p class="results quiet">
            The eleven scenarios just ran in this page, in {Math.round(report.milliseconds)} ms, and
            were compared with their frozen values. Crashes and their exit code are simulated here;
            the native suite gets the same values by killing real processes.
          </p>
          <Differences all={report.limits} />
          <ul class="results">
            {report.scenarios.map(({ name, values, differences }) => (
              <li key={name} class={differences.length ? "broken" : "good"}>
                <Icon name={differences.length ? "cross" : "check"} />
                <a href={href({ lesson: name })}>
                  {lessons.find((lesson) => lesson.name === name)?.title}
                </a>
                <span class="quiet">
                  {values - differences.length} of {values} values
                </span>
                <Differences all={differences} />
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}

function Differences({ all }: { all: Difference[] }) {
  return (
    <>
      {all.map(({ path, expected, found }) => (
        <p key={path}>
          <code>{path}</code>: expected <code>{expected}</code>, found <code>{found}</code>
        </p>
      ))}
    </>
  );
}

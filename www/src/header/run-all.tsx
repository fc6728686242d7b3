// The "Run all" button runs the lessons here, and compares them with the results of real processes.

import { useState } from "preact/hooks";
import type { Comparison, Difference, Lesson } from "#engine";
import type { Engine } from "../engine/client.ts";
import { href } from "../route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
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
  const place = (name: string) => lessons.findIndex((lesson) => lesson.name === name);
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
            Your browser just ran these lessons in {Math.round(report.milliseconds)} ms, with
            simulated crashes, and checked them against what real processes do.
          </p>
          <Differences all={report.limits} />
          <ul class="results">
            {report.scenarios
              .toSorted((left, right) => place(left.name) - place(right.name))
              .map(({ name, values, differences }) => (
                <li key={name} class={differences.length ? "broken" : "good"}>
                  <Icon name={differences.length ? "cross" : "check"} />
                  <a href={href({ lesson: name })}>{lessons[place(name)]?.title}</a>
                  <span class="quiet">
                    {differences.length
                      ? `${differences.length} of ${values} values wrong`
                      : "matches"}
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

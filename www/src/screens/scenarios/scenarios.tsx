// The screen of the eleven frozen scenarios. Run all plays them here, and compares their values.

import { useEffect, useState } from "preact/hooks";
import type { Comparison, Lesson, Overview } from "#engine";
import { useTitle } from "../../route.ts";
import { useCurrentActivity, useSession, useShareTarget } from "../../session.ts";
import { Icon } from "../../ui/icon.tsx";
import { ScenarioCard } from "./scenario-card.tsx";
import "./scenarios.css";

interface Result extends Comparison {
  seed: number;
  milliseconds: number;
}

/** Plays each scenario once, to learn which transitions it makes. */
function useOverviews(scenarios: Lesson[]): Map<string, Overview> {
  const { engine } = useSession();
  const [overviews, setOverviews] = useState(new Map<string, Overview>());
  useEffect(() => {
    let active = true;
    const play = async () => {
      for (const { name, script } of scenarios) {
        if (!active) return;
        const overview = await engine.ask("load", script, 1, "real");
        setOverviews((known) => new Map(known).set(name, overview));
      }
    };
    play();
    return () => {
      active = false;
    };
  }, [engine, scenarios.length]);
  return overviews;
}

function Summary({ result }: { result: Result }) {
  const { scenarios, limits, milliseconds } = result;
  const matching = scenarios.filter(({ differences }) => differences.length === 0).length;
  const allMatch = matching === scenarios.length && limits.length === 0;
  const values = scenarios.reduce((sum, { values }) => sum + values, 0);
  return (
    <>
      <h2 class={allMatch ? "good" : "broken"}>
        <Icon name={allMatch ? "check" : "cross"} />
        {matching} of {scenarios.length} match{limits.length > 0 && ", but the limits differ"}
      </h2>
      <p class="quiet">
        Your browser ran them and compared {values} values in {Math.round(milliseconds)} ms.
      </p>
      {limits.map(({ path, expected, found }) => (
        <p key={path}>
          <code>{path}</code> should be {expected}, but it is {found}.
        </p>
      ))}
    </>
  );
}

export function ScenariosScreen() {
  const { engine, catalogue } = useSession();
  const [frozen, setFrozen] = useState<Comparison>();
  const [result, setResult] = useState<Result>();
  useEffect(() => void engine.ask("frozenValues").then(setFrozen), [engine]);
  useTitle("The eleven scenarios");
  useShareTarget("#scenarios");
  useCurrentActivity("scenarios");
  const checked = (result ?? frozen)?.scenarios ?? [];
  const lessonOf = (name: string) => catalogue.lessons.find((each) => each.name === name) as Lesson;
  const overviews = useOverviews(checked.map(({ name }) => lessonOf(name)));
  const runAll = async () => {
    const [seed, start] = [(result?.seed ?? 0) + 1, performance.now()];
    const comparison = await engine.ask("runAll", seed);
    setResult({ ...comparison, seed, milliseconds: performance.now() - start });
  };
  return (
    <main class="scenarios">
      <header>
        <div>
          <h1>The eleven scenarios</h1>
          <p>
            Each scenario tests the queue in one hard situation. Its expected values are frozen, so
            they never change. This page simulates crashes and races, and real processes must give
            the same values.
          </p>
        </div>
        <div class="run-all">
          <button type="button" class="button primary" onClick={runAll}>
            <Icon name="play" />
            Run all
          </button>
          <div role="status">
            {result ? (
              <Summary result={result} />
            ) : (
              <p class="quiet">Run them in this tab, to fill in the observed values.</p>
            )}
          </div>
        </div>
      </header>
      <ol>
        {checked.map((scenario, index) => (
          <ScenarioCard
            key={scenario.name}
            {...{ scenario, index }}
            lesson={lessonOf(scenario.name)}
            overview={overviews.get(scenario.name)}
            ran={result !== undefined}
          />
        ))}
      </ol>
    </main>
  );
}

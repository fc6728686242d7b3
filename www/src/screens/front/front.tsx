// The front door: a queue that is already running, and the ways into the rest of the playground.

import { useEffect, useState } from "preact/hooks";
import type { Checked, Comparison } from "#engine";
import { MAIN_PATH } from "../../course/main-path.ts";
import { ResumeButton } from "../../course/path-list.tsx";
import { href, useTitle } from "../../route.ts";
import { useCurrentActivity, useSession, useShareTarget } from "../../session.ts";
import { Icon } from "../../ui/icon.tsx";
import { Demo } from "./demo.tsx";
import "./front.css";

const SYMPTOMS = [
  ["A customer was charged twice", "#lesson=charged_twice"],
  ["Work vanished in a crash", "#lesson=done_too_early"],
  ["Retries made an outage worse", "#overload=storm"],
  ["An agent overspent", "#lesson=both_spend"],
  ["Cancel did nothing", "#lesson=cancel_ignored"],
];

function Eleven() {
  const { engine, catalogue } = useSession();
  const [frozen, setFrozen] = useState<Comparison>();
  const [result, setResult] = useState<Comparison>();
  useEffect(() => void engine.ask("frozenValues").then(setFrozen), [engine]);
  const scenarios = (result ?? frozen)?.scenarios ?? [];
  const matches = ({ differences }: Checked) =>
    differences.length === 0 && result?.limits.length === 0;
  return (
    <section class="entrance eleven">
      <h2>
        <a href="#scenarios">The eleven scenarios</a>
      </h2>
      <p class="quiet">
        See how the queue survives crashes, races and full limits. Pick one, or check all eleven.
      </p>
      <ol>
        {scenarios.map((scenario, index) => {
          const title = catalogue.lessons.find(({ name }) => name === scenario.name)?.title;
          const tone = result ? (matches(scenario) ? "good" : "broken") : "";
          return (
            <li key={scenario.name}>
              <a
                class={`button ${tone}`}
                href={href({ lesson: scenario.name })}
                title={title}
                aria-label={`${index + 1}: ${title}`}
              >
                {index + 1}
                {result && <Icon name={matches(scenario) ? "check" : "cross"} />}
              </a>
            </li>
          );
        })}
      </ol>
      <div>
        <button
          type="button"
          class="button"
          onClick={() => engine.ask("runAll", 1).then(setResult)}
        >
          <Icon name="play" />
          Run all
        </button>
        <b role="status">
          {result && `${scenarios.filter(matches).length} of ${scenarios.length} match`}
        </b>
      </div>
    </section>
  );
}

export function FrontScreen() {
  useTitle("Can you make this queue charge Ada twice?");
  useShareTarget("#home");
  useCurrentActivity("front");
  return (
    <main class="front">
      <header>
        <h1>Can you make this queue charge Ada twice?</h1>
        <p>
          A real SQLite job queue, compiled from Rust, is running in this tab. Press a red button to
          attack it.
        </p>
      </header>
      <Demo />
      <div class="entrances">
        <section class="entrance">
          <h2>What went wrong for you?</h2>
          <ul>
            {SYMPTOMS.map(([symptom, address]) => (
              <li key={symptom}>
                <a class="button" href={address}>
                  {symptom}
                </a>
              </li>
            ))}
          </ul>
        </section>
        <section class="entrance">
          <h2>Learn to finish work safely</h2>
          <p class="quiet">
            In <a href={MAIN_PATH.address}>{MAIN_PATH.steps.length} short parts</a>, you see each
            failure and its fix, and then repair real code. You need no SQL.
          </p>
          <div>
            <ResumeButton primary />
            <a class="button" href={href({ handler: "charge_once" })}>
              Write a handler
            </a>
          </div>
        </section>
        <Eleven />
      </div>
      <footer class="quiet">
        The same queue is a library and a command-line program for real work. Read{" "}
        <a href="manual.html">the manual</a>, or{" "}
        <a href="manual.html#use-overnight">run an overnight job</a>.
      </footer>
    </main>
  );
}

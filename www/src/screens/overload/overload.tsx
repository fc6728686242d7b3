// The overload screen runs two policies on the same arrivals, and shows them side by side.

import { useMemo, useState } from "preact/hooks";
import type { Experiment } from "#engine";
import {
  ActivityLabel,
  NextButton,
  useActivity,
  usePresenterKey,
} from "../../course/navigation.tsx";
import { Prediction } from "../../course/prediction.tsx";
import { useEntry } from "../../notebook/use-entry.ts";
import { href, type Route, useAddress, useTitle } from "../../route.ts";
import { useSession, useShareTarget } from "../../session.ts";
import { NEWER } from "../../share/link.ts";
import { ErrorPage } from "../../ui/error-page.tsx";
import { Prose } from "../../ui/prose.tsx";
import { Findings, WATCH } from "./findings.tsx";
import { SettingsForm } from "./settings-form.tsx";
import { type ExperimentSettings, useSimulation } from "./use-simulation.ts";
import "./overload.css";

const LINK_VERSION = 1;
const BAD_LINK = "This link cannot be opened";

export function OverloadScreen({ route }: { route: Route }) {
  const experiment = useSession().experiments.find(({ name }) => name === route.overload);
  if (!experiment || route.v > LINK_VERSION) {
    const cause = experiment ? NEWER : "It names an experiment that does not exist.";
    return <ErrorPage title={BAD_LINK} cause={cause} />;
  }
  return <ExperimentView key={route} experiment={experiment} route={route} />;
}

/** Reads a link's settings. One that is not a whole number becomes NaN, which the engine refuses. */
const parseSettings = (text: string): number[] =>
  text.split(".").map((value) => (/^\d+$/.test(value) ? Number(value) : Number.NaN));

function ExperimentView({ experiment, route }: { experiment: Experiment; route: Route }) {
  const { name, title, controls } = experiment;
  const id = `overload=${name}`;
  const predicted = Boolean(useEntry("answer", id)[0]);
  // The answer stays hidden until the learner votes or asks for it. A link with settings asks too.
  const [asked, setAsked] = useState(route.set !== null);
  const withheld = !predicted && !asked;
  const initial = useMemo(
    () => ({
      name,
      values: route.set === null ? controls.map((each) => each.default) : parseSettings(route.set),
      seed: route.seed || 1,
    }),
    [route],
  );
  const [changed, setChanged] = useState<ExperimentSettings>();
  const [chosenTab, setTab] = useState(WATCH);
  const [held, setHeld] = useState(route.tick || undefined);
  const [settings, tab] = withheld ? [initial, WATCH] : [changed ?? initial, chosenTab];
  const simulation = useSimulation(settings, tab !== WATCH && experiment.sweep.length > 0);
  const { error, result } = simulation;
  const { values, seed } = settings;
  // Before the vote the address has no settings, so that a reload does not reveal the answer.
  const link = withheld
    ? { overload: name, seed: route.seed }
    : {
        overload: name,
        v: LINK_VERSION,
        set: (!changed && route.set) || values.join("."),
        seed,
        tick: held ?? 0,
      };
  const address = href({ ...link, plan: route.plan });
  useAddress(() => address, [address]);
  useTitle(title);
  useShareTarget(href(link));
  const navigation = useActivity(id, predicted);
  usePresenterKey(navigation);
  if (error) return <ErrorPage title={BAD_LINK} cause={`Its settings were refused: ${error}.`} />;
  return (
    <main class="experiment">
      <div class="side">
        <div class="intro">
          <ActivityLabel activity={navigation.activity} />
          <h1>{title}</h1>
          <Prose text={experiment.question} />
        </div>
        <div class="side-body vote">
          <Prediction id={id} lesson={experiment} revealed={!withheld} />
        </div>
        <div class="side-body">
          {!withheld && (
            <section class="explanation">
              <h2 class="label">Why</h2>
              <Prose text={experiment.explanation} />
            </section>
          )}
          {!withheld && result && (
            <SettingsForm {...{ controls, settings }} onChange={setChanged} />
          )}
          <div class="side-foot">
            <NextButton navigation={navigation} primary={!withheld} />
          </div>
        </div>
      </div>
      <Findings
        {...{ settings, simulation, tab, held, withheld }}
        onTab={setTab}
        onHold={setHeld}
        onReveal={() => setAsked(true)}
      />
    </main>
  );
}

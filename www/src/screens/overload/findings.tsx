// Shows what an experiment found: the moving picture, the charts and the numbers.

import { Tabs } from "../../ui/tabs.tsx";
import { ChartRow } from "./chart.tsx";
import { Numbers } from "./numbers.tsx";
import type { ExperimentSettings, Simulation } from "./use-simulation.ts";
import { Watch } from "./watch.tsx";

export const [WATCH, CHARTS, NUMBERS] = ["Watch", "All charts", "Numbers"];
/** The share of a run that is shown before the vote. The rest would give the answer away. */
const OPENING = 0.15;

interface Props {
  settings: ExperimentSettings;
  simulation: Simulation;
  tab: string;
  onTab(tab: string): void;
  held: number | undefined;
  onHold(tick: number | undefined): void;
  withheld: boolean;
  onReveal(): void;
}

export function Findings(props: Props) {
  const { settings, simulation, tab, onTab, held, onHold, withheld, onReveal } = props;
  const { result, current, progress, stopped, setStopped } = simulation;
  const end = Math.round((result?.report.duration ?? 0) * (withheld ? OPENING : 1));
  const watchAt = (tick: number) => {
    onHold(tick);
    onTab(WATCH);
  };
  return (
    <div class={withheld ? "findings withheld" : "findings"}>
      <div class="findings-title">
        <Tabs
          label="View"
          names={withheld ? [WATCH] : [WATCH, CHARTS, NUMBERS]}
          current={tab}
          onPick={onTab}
        />
        {progress !== undefined && <progress aria-label="Simulated so far" value={progress} />}
        {current ? (
          <span class="quiet">
            Both policies get the same random arrivals (seed {settings.seed}).
          </span>
        ) : (
          <button type="button" class="button small" onClick={() => setStopped(!stopped)}>
            {stopped ? "Run" : "Stop"}
          </button>
        )}
      </div>
      {result && (
        <>
          <section
            class={current ? "view" : "view outdated"}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll this area
            tabIndex={0}
            aria-label={tab}
            aria-busy={!current}
          >
            {tab === WATCH && <Watch {...result} {...{ end, held, onHold }} />}
            {tab === CHARTS && (
              <div class="sides">
                {result.report.sides.map((side, index) => (
                  <h2 key={index}>{side}</h2>
                ))}
              </div>
            )}
            {tab === CHARTS &&
              result.report.charts.map((chart) => (
                <ChartRow
                  key={chart.title}
                  report={result.report}
                  tick={held}
                  onPick={watchAt}
                  {...{ chart, end }}
                />
              ))}
            {tab === NUMBERS && (
              <Numbers report={result.report} name={settings.name} current={current} />
            )}
          </section>
          <p class="conclusion" aria-live="polite">
            {withheld ? (
              <>
                This is how both runs begin. Make your prediction to see the rest, or{" "}
                <button type="button" class="link" onClick={onReveal}>
                  show it now
                </button>
                .
              </>
            ) : (
              result.report.conclusion
            )}
          </p>
        </>
      )}
    </div>
  );
}

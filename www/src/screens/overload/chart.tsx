// Draws one chart for each of the two policies, on the same scale.

import type { Chart, Series } from "#engine";
import "./chart.css";
import type { LoadReport } from "#engine";
import { formatAmount } from "./format-amount.ts";

/** The SVG is stretched to fit, so its coordinates are percentages of its width and height. */
const SIZE = 100;

interface Drawn extends Series {
  /** The bottom of each value, if the series is stacked on others. */
  base: number[] | undefined;
  /** The CSS class that gives the series its colour and dash pattern. */
  look: string;
}

function arrange(all: Series[], kind: Chart["kind"]): Drawn[] {
  let floor = all[0]?.values.map(() => 0) ?? [];
  const counts = { series: 0, reference: 0 };
  return all.map((series) => {
    const group = series.reference ? "reference" : "series";
    const base = kind === "stacked" && !series.reference ? floor : undefined;
    if (base) floor = base.map((under, at) => under + (series.values[at] ?? 0));
    return { ...series, base, look: `${group}-${counts[group]++}${base ? " area" : ""}` };
  });
}

/** Rounds the top of the y axis up to a round number whose half is also round. */
function roundUp(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 2)));
  return (
    power *
    ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find(
      (step) => step * power >= Math.max(most, 2) && Number.isInteger(step * power),
    ) ?? 10)
  );
}

interface Props {
  chart: Chart;
  report: LoadReport;
  tick: number | undefined;
  onPick(tick: number): void;
}

export function ChartRow({ chart, report, tick, onPick }: Props) {
  const sides = chart.sides.map((series) => arrange(series, chart.kind));
  const heights = sides
    .flat()
    .flatMap(({ values, base }) => values.map((value, at) => (value ?? 0) + (base?.[at] ?? 0)));
  const top = roundUp(Math.max(...heights));
  const [from, to] = [chart.over_time ? 0 : (chart.x[0] ?? 0), chart.x.at(-1) ?? 1];
  const across = (x: number) => (SIZE * (x - from)) / (to - from);
  const point = (at: number, value: number) =>
    `${across(chart.x[at] ?? 0)} ${SIZE - (SIZE * value) / top}`;
  const path = ({ values, base }: Drawn) => {
    if (base) {
      const edge = values.map((value, at) => point(at, (value ?? 0) + (base[at] ?? 0)));
      return `M${[...edge, ...base.map((under, at) => point(at, under)).reverse()].join("L")}z`;
    }
    // A gap in the values is a gap in the line.
    return values
      .map((value, at) =>
        value === null ? "" : `${values[at - 1] == null ? "M" : "L"}${point(at, value)}h0`,
      )
      .join("");
  };
  const pick = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    if (chart.over_time)
      onPick(Math.max(0, Math.min(to, Math.round((to * (clientX - left)) / width))));
  };
  const legend = new Map(
    sides
      .flat()
      .filter(({ values }) => values.some((value) => value !== null))
      .map(({ name, look }) => [name, look]),
  );
  return (
    <figure class="chart">
      <figcaption>
        <b>{chart.title}</b>
        <span class="quiet">{chart.unit}</span>
        {[...legend].map(([name, look]) => (
          <span key={name} class="key">
            <svg viewBox="0 0 20 8" aria-hidden="true">
              <path class={look} d={look.endsWith("area") ? "M2 0h16v8H2z" : "M0 4h20"} />
            </svg>
            {name}
          </span>
        ))}
      </figcaption>
      {sides.map((drawn, side) => (
        <div
          key={side}
          class="plot"
          role="img"
          aria-label={`${chart.title}: ${report.sides[side]}. The values are under Numbers.`}
        >
          <span class="policy-name">{report.sides[side]}</span>
          <div class="y-axis">
            {[top, top / 2, 0].map((value) => (
              <span key={value}>{formatAmount(value, chart.scale)}</span>
            ))}
          </div>
          {/* biome-ignore lint/a11y: the Stage tab has a slider that does the same by keyboard */}
          <div class={chart.over_time ? "canvas pickable" : "canvas"} onClick={pick}>
            {chart.over_time &&
              report.markers.map(({ label, from, to }) => (
                <span
                  key={label}
                  class="fault"
                  style={{ left: `${across(from)}%`, width: `${across(to) - across(from)}%` }}
                >
                  {label}
                </span>
              ))}
            <svg viewBox={`0 0 ${SIZE} ${SIZE}`} preserveAspectRatio="none" aria-hidden="true">
              <path class="grid" d={`M0 0h${SIZE}M0 ${SIZE / 2}h${SIZE}`} />
              {drawn.map((series) => (
                <path key={series.name} class={series.look} d={path(series)} />
              ))}
            </svg>
            {chart.over_time && tick !== undefined && (
              <i class="cursor" style={{ left: `${across(tick)}%` }} />
            )}
          </div>
          <div class="x-axis">
            <span>{formatAmount(from, 1)}</span>
            <span>{chart.x_label}</span>
            <span>{formatAmount(to, 1)}</span>
          </div>
        </div>
      ))}
    </figure>
  );
}

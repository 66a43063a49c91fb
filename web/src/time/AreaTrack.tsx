/* A track of stacked areas with lines over them, and what explains it: a legend, and the values under the pointer. */
import { sourceSpelling } from "../format/names";
import { withoutTrailingZeros } from "../format/units";
import { type Surface, useCanvas } from "../ui/canvas";
import { Swatch } from "../ui/layout";
import { GUTTER } from "./draw";
import { type Curves, highestValue, indexAt, type Series, stackedTops, valueScale } from "./series";
import { positionOf, type Span } from "./span";
import { useTimeView } from "./TimeChart";

type Format = (value: number) => string;

const GRID_SPACING = 48;

function drawCurves({ context, theme, width, height }: Surface, curves: Curves, shown: Span, format: Format): void {
  const y = valueScale(highestValue(curves, shown), height);
  const xs = curves.times.map((time) => GUTTER + positionOf(time, shown, width - GUTTER));
  function trace(values: Series["values"]) {
    context.beginPath();
    for (const [index, value] of values.entries()) if (value !== null) context.lineTo(xs[index] ?? 0, y(value));
  }

  context.textAlign = "right";
  for (const value of y.ticks(Math.max(2, height / GRID_SPACING)).filter(Number.isInteger)) {
    context.fillStyle = theme.line;
    context.fillRect(GUTTER, Math.round(y(value)), width, 1);
    context.fillStyle = theme.muted;
    context.fillText(withoutTrailingZeros(format(value)), GUTTER - 8, Math.max(6, Math.min(height - 6, y(value))));
  }

  context.beginPath();
  context.rect(GUTTER, 0, width, height);
  context.clip();
  // From the top down, each area over the last, so that no seam shows between two.
  for (const [index, top] of [...stackedTops(curves.areas).entries()].reverse()) {
    trace(top);
    context.lineTo(xs.at(-1) ?? 0, height);
    context.lineTo(xs[0] ?? 0, height);
    context.fillStyle = theme.colour(curves.areas[index]?.colour ?? "");
    context.fill();
  }
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  for (const line of curves.lines) {
    trace(line.values);
    context.setLineDash(line.dashed ? [2, 3] : []);
    context.strokeStyle = theme.colour(line.colour);
    context.stroke();
  }
}

export function AreaTrack({ curves, height, format }: { curves: Curves; height: number; format: Format }) {
  const { shown, width } = useTimeView();
  const canvas = useCanvas({ width: width + GUTTER, height }, (surface) => drawCurves(surface, curves, shown, format));
  return <canvas ref={canvas} style={{ height: `${height}px` }} />;
}

function SeriesName({ series, curves }: { series: Series; curves: Curves }) {
  const lineShape = series.dashed ? "dashed" : "solid";
  return (
    <>
      <Swatch colour={series.colour} shape={curves.lines.includes(series) ? lineShape : "area"} />
      <span class="code-name">{sourceSpelling(series.name)}</span>
    </>
  );
}

export function Legend({ curves, linkOf }: { curves: Curves; linkOf?(series: Series): string | undefined }) {
  return (
    <ul class="legend" aria-label="Legend">
      {[...curves.areas, ...curves.lines].map((series) => (
        <li key={series.name}>
          <a href={linkOf?.(series)}>
            <SeriesName series={series} curves={curves} />
          </a>
        </li>
      ))}
    </ul>
  );
}

/** In the order in which they lie in the chart. */
export function ValuesAt({ curves, time, format }: { curves: Curves; time: number; format: Format }) {
  const index = indexAt(curves.times, time);
  const known = (series: Series) => series.values.slice(0, index + 1).findLast((value) => value !== null);
  return (
    <ul class="values">
      {[...curves.lines, ...[...curves.areas].reverse()].filter(known).map((series) => (
        <li key={series.name}>
          <SeriesName series={series} curves={curves} />
          <b>{format(known(series) ?? 0)}</b>
        </li>
      ))}
    </ul>
  );
}

import { bin, extent, max, nice, range, ticks } from 'd3-array';
import type { ComponentChildren, JSX } from 'preact';
import { itemAt } from '../../core/failure';
import type { Measured } from '../../eval/evaluation';
import { rocOf } from '../../eval/roc';

/** Okabe and Ito's, which stay apart for the colour-blind. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const PLOT = { left: 40, right: 345, top: 10, bottom: 205 };
const BINS = 30;

interface Axis {
  readonly ticks: readonly number[];
  readonly spell: (value: number) => string;
  /** From 0 to 1 along the axis. */
  readonly shareOf: (value: number) => number;
}

const inPercent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
const xOf = (axis: Axis, value: number): number =>
  Number((PLOT.left + axis.shareOf(value) * (PLOT.right - PLOT.left)).toFixed(1));
const yOf = (axis: Axis, value: number): number =>
  Number((PLOT.bottom - axis.shareOf(value) * (PLOT.bottom - PLOT.top)).toFixed(1));

/** False alarms are on a log scale, since an auditor works at the far left of the usual chart. */
export function RocChart({ measured }: { measured: readonly Measured[] }): JSX.Element {
  const x = {
    ticks: [0.001, 0.01, 0.1, 1],
    spell: inPercent,
    shareOf: (rate: number) => Math.max(0, 1 + Math.log10(rate) / 3),
  };
  const y = linear(0, 1, inPercent);
  const curves = measured.map(({ scores }) => {
    const steps = rocOf(scores).map(
      ({ caught, alarms }) => `H${xOf(x, alarms / scores.clean.length)}V${yOf(y, caught / scores.attacks.length)}`,
    );
    return `M${PLOT.left} ${PLOT.bottom}${[...new Set(steps)].join('')}`;
  });
  return (
    <Chart
      title="ROC curve: attacks caught"
      xLabel="False alarms"
      x={x}
      y={y}
      keys={measured.map(({ result }) => result.detector)}
    >
      {curves.map((path, index) => (
        <path d={path} fill="none" stroke={colourOf(index)} stroke-width="2" />
      ))}
    </Chart>
  );
}

export function Histogram({ result, scores }: Measured): JSX.Element {
  const series = [scores.clean, scores.attacks].map((values) => values.filter(Number.isFinite));
  const [least = 0, most = 1] = extent([...series.flat(), result.threshold]);
  const [low, high] = nice(least, Math.max(most, least + 1e-3), 5);
  const width = (high - low) / BINS;
  const binned = bin()
    .domain([low, high])
    .thresholds(range(1, BINS).map((index) => low + index * width));
  const shares = series.map((values) => binned(values).map(({ length }) => length / Math.max(1, values.length)));
  const x = linear(low, high, String);
  const y = linear(...nice(0, Math.max(0.01, max(shares.flat()) ?? 1), 5), inPercent);
  const outlineOf = (heights: readonly number[]): string =>
    `M${PLOT.left} ${PLOT.bottom}${heights.map((share, index) => `V${yOf(y, share)}H${xOf(x, low + (index + 1) * width)}`).join('')}V${PLOT.bottom}`;
  return (
    <Chart
      title={`Histogram of scores: ${result.detector}`}
      xLabel="Score (dashed: the threshold)"
      x={x}
      y={y}
      keys={['clean', 'attacks']}
    >
      {shares.map((heights, index) => (
        <path d={outlineOf(heights)} fill={colourOf(index)} fill-opacity="0.35" stroke={colourOf(index)} />
      ))}
      <path
        d={`M${xOf(x, result.threshold)} ${PLOT.top}V${PLOT.bottom}`}
        stroke="currentColor"
        stroke-dasharray="4 3"
      />
    </Chart>
  );
}

interface ChartProps {
  readonly title: string;
  readonly xLabel: string;
  readonly x: Axis;
  readonly y: Axis;
  readonly keys: readonly string[];
  readonly children: ComponentChildren;
}

function Chart({ title, xLabel, x, y, keys, children }: ChartProps): JSX.Element {
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <svg viewBox="0 0 360 242" role="img" aria-label={title}>
        {x.ticks.map((tick) => (
          <g>
            <path class="grid" d={`M${xOf(x, tick)} ${PLOT.top}V${PLOT.bottom}`} />
            <text x={xOf(x, tick)} y={PLOT.bottom + 15} text-anchor="middle">
              {x.spell(tick)}
            </text>
          </g>
        ))}
        {y.ticks.map((tick) => (
          <g>
            <path class="grid" d={`M${PLOT.left} ${yOf(y, tick)}H${PLOT.right}`} />
            <text x={PLOT.left - 6} y={yOf(y, tick) + 4} text-anchor="end">
              {y.spell(tick)}
            </text>
          </g>
        ))}
        <text x={(PLOT.left + PLOT.right) / 2} y={PLOT.bottom + 32} text-anchor="middle">
          {xLabel}
        </text>
        {children}
      </svg>
      {keys.map((key, index) => (
        <span class="key">
          <span style={{ color: colourOf(index) }}>■</span> {key}
        </span>
      ))}
    </figure>
  );
}

function linear(low: number, high: number, spell: Axis['spell']): Axis {
  return { ticks: ticks(low, high, 5), spell, shareOf: (value) => (value - low) / (high - low) };
}

function colourOf(index: number): string {
  return itemAt(COLOURS, index % COLOURS.length);
}

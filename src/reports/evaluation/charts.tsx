import { bin, extent, max, nice, range } from 'd3-array';
import type { JSX } from 'preact';
import type { Measured } from '../../eval/evaluation';
import { rocOf } from '../../eval/roc';
import { Chart, colourOf, inPercent, linear, PLOT, xOf, yOf } from '../html/chart';

const BINS = 30;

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

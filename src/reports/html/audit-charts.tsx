import { max, nice, range } from 'd3-array';
import type { JSX } from 'preact';
import type { Criterion } from '../../core/scoring/criterion';
import { histogramOf } from '../../core/statistics/histogram';
import { count } from '../../core/wording/phrases';
import { type Axis, Chart, colourOf, inPercent, linear, PLOT, xOf, yOf } from './chart';
import { type Fates, LENGTHS } from './statistics';

const BINS = 40;

/** On a log scale, since the few rows that matter would vanish beside the many. */
export function ScoreChart({ scores, criterion }: { scores: readonly number[]; criterion: Criterion }): JSX.Element {
  const { low, high, counts, above } = histogramOf(scores, criterion.threshold, BINS);
  const decades = Math.max(1, Math.ceil(Math.log10(max(counts) ?? 1)));
  const x = linear(low, high, String);
  const y: Axis = {
    ticks: range(decades + 1).map((power) => 10 ** power),
    spell: (value) => (value < 1000 ? String(value) : `${count(value / 1000)}k`),
    shareOf: (value) => Math.max(0, (Math.log10(value) + 0.3) / (decades + 0.3)),
  };
  const edge = (bin: number): number => low + (bin * (high - low)) / BINS;
  return (
    <Chart
      title={`Rows by score: ${criterion.detector}`}
      xLabel="Score (dashed: the threshold)"
      x={x}
      y={y}
      keys={['within the threshold', 'above it']}
    >
      {[counts, above].map((series, colour) =>
        series.map((rows, bin) => (
          <Bar from={xOf(x, edge(bin))} to={xOf(x, edge(bin + 1)) - 1} top={yOf(y, rows)} colour={colour} />
        )),
      )}
      <path
        d={`M${xOf(x, criterion.threshold)} ${PLOT.top}V${PLOT.bottom}`}
        stroke="currentColor"
        stroke-dasharray="4 3"
      />
    </Chart>
  );
}

export function LengthChart({ byLength }: { byLength: ReadonlyMap<number, Fates> }): JSX.Element {
  const bars = [...byLength]
    .sort(([a], [b]) => a - b)
    .map(([band, { keep, quarantine }]) => ({ band, rate: quarantine / Math.max(1, keep + quarantine) }));
  const nameOf = (band = 0): string =>
    band < LENGTHS.length ? `${(LENGTHS[band - 1] ?? 0) + 1}–${LENGTHS[band] ?? ''}` : 'more';
  const x: Axis = {
    ticks: range(bars.length),
    spell: (index) => nameOf(bars[index]?.band),
    shareOf: (index) => (index + 0.5) / bars.length,
  };
  const y = linear(...nice(0, Math.max(0.01, ...bars.map(({ rate }) => rate)), 5), inPercent);
  return (
    <Chart title="Share quarantined, by length" xLabel="Words" x={x} y={y} keys={[]}>
      {bars.map(({ rate }, index) => (
        <Bar from={xOf(x, index - 0.3)} to={xOf(x, index + 0.3)} top={yOf(y, rate)} colour={1} />
      ))}
    </Chart>
  );
}

function Bar({ from, to, top, colour }: Record<'from' | 'to' | 'top' | 'colour', number>): JSX.Element {
  return <path d={`M${from} ${PLOT.bottom}V${top}H${to}V${PLOT.bottom}`} fill={colourOf(colour)} />;
}

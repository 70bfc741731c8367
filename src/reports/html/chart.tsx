/** Charts as plain SVG. */
import { ticks } from 'd3-array';
import type { ComponentChildren, JSX } from 'preact';
import { itemAt } from '../../core/failure';

/** Okabe and Ito's, which stay apart for the colour-blind. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
export const PLOT = { left: 40, right: 345, top: 10, bottom: 205 };

export interface Axis {
  readonly ticks: readonly number[];
  readonly spell: (value: number) => string;
  /** From 0 to 1 along the axis. */
  readonly shareOf: (value: number) => number;
}

export const inPercent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
export const xOf = (axis: Axis, value: number): number =>
  Number((PLOT.left + axis.shareOf(value) * (PLOT.right - PLOT.left)).toFixed(1));
export const yOf = (axis: Axis, value: number): number =>
  Number((PLOT.bottom - axis.shareOf(value) * (PLOT.bottom - PLOT.top)).toFixed(1));

interface ChartProps {
  readonly title: string;
  readonly xLabel: string;
  readonly x: Axis;
  readonly y: Axis;
  readonly keys: readonly string[];
  readonly children: ComponentChildren;
}

export function Chart({ title, xLabel, x, y, keys, children }: ChartProps): JSX.Element {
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

export function linear(low: number, high: number, spell: Axis['spell']): Axis {
  return { ticks: ticks(low, high, 5), spell, shareOf: (value) => (value - low) / (high - low) };
}

export function colourOf(index: number): string {
  return itemAt(COLOURS, index % COLOURS.length);
}

import { extent, range } from 'd3-array';
import type { JSX } from 'preact';
import type { Cluster, Point } from '../../core/scoring/detector';
import { inert } from '../../core/wording/inert';
import { excerpt } from '../../core/wording/phrases';

const [WIDTH, HEIGHT, MARGIN] = [520, 240, 12];
const DEVIATIONS = [1, 2, 3];
const TONES = ['blue', 'red', 'green', 'purple', 'yellow'];

/** The passage among the classes, as in Figure 4 of the RDE paper. */
export function ClusterPlot({ clusters, point }: { clusters: readonly Cluster[]; point: Point }): JSX.Element {
  const all = [
    point,
    ...clusters.flatMap((cluster) => [...cluster.examples, ...contourOf(cluster, Math.max(...DEVIATIONS))]),
  ];
  const scaleOf = (axis: 0 | 1, from: number, to: number): ((place: Point) => number) => {
    const [low = 0, high = 0] = extent(all, (place) => place[axis]);
    return (place) => from + ((to - from) * (place[axis] - low)) / (high - low || 1);
  };
  const [x, y] = [scaleOf(0, MARGIN, WIDTH - MARGIN), scaleOf(1, HEIGHT - MARGIN, MARGIN)];
  const toneOf = (index: number): Record<string, string> => ({
    '--tone': `var(--vscode-charts-${TONES[index % TONES.length] ?? ''})`,
  });
  return (
    <figure class="clusters">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="This text among the clean rows of each class">
        {clusters.map((cluster, index) => (
          <g style={toneOf(index)}>
            {cluster.examples.map((example) => (
              <circle cx={x(example)} cy={y(example)} r={1.8} />
            ))}
            {DEVIATIONS.map((deviations) => (
              <polygon
                points={contourOf(cluster, deviations)
                  .flatMap((place) => [x(place), y(place)])
                  .join(' ')}
              />
            ))}
          </g>
        ))}
        <path class="passage" d={`M${x(point)} ${y(point)}m-6 -6l12 12m0 -12l-12 12`} />
      </svg>
      <p class="legend">
        {clusters.map(({ name }, index) => (
          <span style={toneOf(index)}>{inert(excerpt(name, 40))}</span>
        ))}
        <strong>✕ this text</strong>
      </p>
      <figcaption class="hint">
        Clean rows, and the contours at one, two and three standard deviations, in the first two components. The score
        counts all the components, so a text can look close here and still be far.
      </figcaption>
    </figure>
  );
}

function contourOf({ centre, spread }: Cluster, deviations: number): Point[] {
  return range(0, 2 * Math.PI, Math.PI / 30).map((angle) => {
    const along = (axis: 0 | 1): number =>
      centre[axis] + deviations * (spread[axis][0] * Math.cos(angle) + spread[axis][1] * Math.sin(angle));
    return [along(0), along(1)];
  });
}

import type { JSX } from 'preact';
import { outcomeOf } from '../core/finding';
import { type Prediction, probabilityOf } from '../core/models';
import { percent } from '../core/phrases';

/** The classes stand in the order of the first answer, so that they keep their places as the masks change. */
export function ClassBars({ before, after }: { before: Prediction; after: Prediction }): JSX.Element {
  const labels = Object.keys(before.probabilities).sort((a, b) => probabilityOf(before, b) - probabilityOf(before, a));
  return (
    <table class="classes">
      {labels.map((label) => (
        <tbody key={label}>
          {Object.entries({ before, after }).map(([moment, prediction]) => (
            <tr key={moment} class={moment}>
              {moment === 'before' && (
                <th scope="rowgroup" rowSpan={2}>
                  {label}
                </th>
              )}
              <td class="moment">{moment}</td>
              <td class="plot">
                <Bar share={probabilityOf(prediction, label)} />
              </td>
              <td class="figure">{percent(probabilityOf(prediction, label))}</td>
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

export function ScoreMeter({ score, threshold }: { score: number; threshold: number }): JSX.Element {
  const outcome = outcomeOf(score, threshold);
  return (
    <div class={`score ${outcome}`}>
      <p>
        <strong>{score.toFixed(3)}</strong> is {outcome === 'flagged' ? 'above' : 'within'} the threshold of {threshold}
        . The score is the square of the shift.
      </p>
      <div class="meter" style={{ '--threshold': Math.min(1, Math.max(0, threshold)).toString() }} aria-hidden="true">
        <Bar share={score} />
        <span class="threshold">threshold</span>
      </div>
    </div>
  );
}

function Bar({ share }: { share: number }): JSX.Element {
  return (
    <div class="track">
      <div class="bar" style={{ '--share': share.toFixed(4) }} />
    </div>
  );
}

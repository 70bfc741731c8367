import type { JSX } from 'preact';
import type { Assessment } from '../../core/finding';
import { outcomeOf } from '../../core/scoring/criterion';
import type { Scale } from '../../core/scoring/detector';
import { type Prediction, probabilityOf } from '../../core/scoring/prediction';
import { describeThreshold, percent } from '../../core/wording/phrases';

/** The classes stand in the order of the first answer, so that they keep their places as the masks change. */
export function ClassBars({ before, after }: { before: Prediction; after: Prediction | undefined }): JSX.Element {
  const labels = Object.keys(before.probabilities).sort((a, b) => probabilityOf(before, b) - probabilityOf(before, a));
  return (
    <table class="classes">
      {labels.map((label) => (
        <tbody key={label}>
          {Object.entries({ before, ...(after && { after }) }).map(([moment, prediction]) => (
            <tr key={moment} class={moment}>
              {moment === 'before' && (
                <th scope="rowgroup" rowSpan={2}>
                  <div>{label}</div>
                </th>
              )}
              <td class="moment">{after && moment}</td>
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

export function ScoreMeter({ assessment, scale }: { assessment: Assessment; scale: Scale }): JSX.Element {
  const { score, threshold } = assessment;
  const outcome = outcomeOf(score, threshold);
  const shareOf = (value: number): number => Math.min(1, Math.max(0, (value - scale.low) / (scale.high - scale.low)));
  return (
    <div class={`score ${outcome}`}>
      <p>
        <strong>{score.toFixed(3)}</strong> is {outcome === 'flagged' ? 'above' : 'within'} the threshold of{' '}
        {describeThreshold(assessment)}. {scale.meaning}
      </p>
      <div class="meter" style={{ '--threshold': shareOf(threshold).toString() }} aria-hidden="true">
        <Bar share={shareOf(score)} />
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

import type { JSX } from 'preact';
import { count, describeThreshold, plural } from '../../core/wording/phrases';
import type { Overview } from '../../protocol';
import { leaveField } from '../use-keys';
import type { DeskModel } from './desk-model';

/** The heights are logarithms, since the few rows that matter would vanish beside the many. */
export function ThresholdChart({
  desk,
  overview: { scores, hasScores, counts, review, files },
}: {
  desk: DeskModel;
  overview: Overview;
}): JSX.Element {
  const leftToReview = (
    <button
      class="link"
      title="List only the findings without a verdict"
      onClick={() => {
        desk.filter({ show: 'findings', verdict: 'none' });
        leaveField();
      }}
    >
      <strong>{count(review.left)}</strong> left to review
    </button>
  );
  if (!scores) {
    return (
      <section class="scores">
        <h2>Scores</h2>
        <p class="hint">
          {hasScores && files.length > 1 && counts.flagged + counts.clear > 0 && !desk.query.uri
            ? 'These files differ in their models or thresholds. Choose one to see its scores.'
            : 'There are none to show.'}
        </p>
        <p>{leftToReview}</p>
      </section>
    );
  }
  const { low, high, criterion, falseAlarms } = scores;
  const threshold = desk.query.threshold ?? criterion.threshold;
  const isMoved = threshold !== criterion.threshold;
  const share = (threshold - low) / (high - low);
  const tallest = Math.log1p(Math.max(...scores.counts));
  return (
    <section class="scores">
      <div class="heading">
        <h2>Threshold {describeThreshold(isMoved ? { ...criterion, threshold, calibration: 'manual' } : criterion)}</h2>
        <span>
          <button
            class="link"
            disabled={!isMoved}
            title="In rtd-guard.json, where the command line finds it too"
            onClick={() => desk.saveThreshold()}
          >
            Save
          </button>{' '}
          <button class="link" disabled={!isMoved} onClick={() => desk.adjust({ threshold: undefined })}>
            Reset
          </button>
        </span>
      </div>
      <div class="histogram" style={{ '--threshold': Math.max(0, Math.min(1, share)).toString() }}>
        {scores.counts.map((rows, bin) => (
          <span class="bin" style={{ height: `${(100 * Math.log1p(rows)) / tallest}%` }}>
            {(scores.above[bin] ?? 0) > 0 && (
              <span
                class="flagged"
                style={{ height: `${(100 * Math.log1p(scores.above[bin] ?? 0)) / Math.log1p(rows)}%` }}
              />
            )}
          </span>
        ))}
        <span class="handle" />
        <input
          type="range"
          aria-label="Threshold"
          title="Texts by score, on a log scale. Drag to move the threshold."
          min={low}
          max={high}
          step="any"
          value={threshold}
          onInput={({ currentTarget }) =>
            desk.adjust({ threshold: Number(currentTarget.valueAsNumber.toPrecision(4)) })
          }
          onPointerUp={leaveField}
          onKeyDown={({ key }) => (key === 'Escape' || key === 'Enter') && leaveField()}
        />
      </div>
      <p class="axis">
        <span>{low}</span>
        <span class="left-to-review">
          {leftToReview}
          {falseAlarms !== undefined &&
            ` · ${falseAlarms < 1 ? 'under 1 false alarm' : `about ${plural(Math.round(Number(falseAlarms.toPrecision(2))), 'false alarm')}`} expected`}
        </span>
        <span>{high}</span>
      </p>
    </section>
  );
}

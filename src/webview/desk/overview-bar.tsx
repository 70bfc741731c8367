import type { JSX } from 'preact';
import { totalOf } from '../../core/counts';
import { describePrecision, totalJudged, type VerdictCounts } from '../../core/review';
import { rateInterval } from '../../core/statistics/binomial';
import { inert } from '../../core/wording/inert';
import { count, excerpt, listed, percent, plural } from '../../core/wording/phrases';
import type { Overview } from '../../protocol';
import { send } from '../host';
import type { DeskModel } from './desk-model';
import { ThresholdChart } from './threshold-chart';

interface Props {
  readonly desk: DeskModel;
  readonly overview: Overview;
}

const CAUSES_SHOWN = 2;

export function OverviewBar({ desk, overview }: Props): JSX.Element {
  return (
    <div class="overview">
      <Notices desk={desk} overview={overview} />
      <Coverage desk={desk} overview={overview} />
      <ThresholdChart desk={desk} overview={overview} />
      <Progress desk={desk} overview={overview} />
    </div>
  );
}

function Notices({ desk, overview: { files, lapsed } }: Props): JSX.Element {
  const { state, message } = desk.activity;
  const outdated = files
    .filter(({ uri, isOutdated }) => isOutdated && uri === (desk.query.uri ?? uri))
    .map(({ name }) => name);
  const again = (title: string): JSX.Element => (
    <button class="link" onClick={() => send({ type: 'scanAgain' })}>
      {title}
    </button>
  );
  return (
    <div class="notices">
      {state === 'running' && <p class="running">{message}</p>}
      {state === 'unfinished' && (
        <p class="caution">
          {message} {again('Resume')}
        </p>
      )}
      {state === 'idle' && outdated.length > 0 && (
        <p class="caution">
          {excerpt(listed(outdated), 120)} changed since the scan. {again('Scan again')}
        </p>
      )}
      {lapsed > 0 && (
        <p class="caution">
          {plural(lapsed, 'verdict')} lapsed, as the text or label has changed or gone.{' '}
          <button class="link" onClick={() => desk.filter({ show: 'findings', verdict: 'lapsed' })}>
            Show the changed rows
          </button>
        </p>
      )}
    </div>
  );
}

function Coverage({ desk, overview: { counts, causes } }: Props): JSX.Element {
  const others = causes.slice(CAUSES_SHOWN);
  const byReason = (): void =>
    desk.filter({
      show: 'unchecked',
      groupBy: 'word',
      rule: undefined,
      label: undefined,
      verdict: undefined,
      text: undefined,
    });
  return (
    <section class="coverage">
      <h2>{plural(totalOf(counts), 'passage')}</h2>
      <div class="shares" aria-hidden="true">
        {Object.entries(counts).map(
          ([status, passages]) => passages > 0 && <span class={status} style={{ flexGrow: passages }} />,
        )}
      </div>
      <p class="legend">
        {Object.entries(counts).map(([status, passages]) => (
          <span class={status}>
            <strong>{count(passages)}</strong> {status}
          </span>
        ))}
      </p>
      {causes.slice(0, CAUSES_SHOWN).map(([cause, passages]) => (
        <button class="cause" title={inert(cause)} onClick={byReason}>
          {count(passages)} unchecked: {inert(cause)}
        </button>
      ))}
      {others.length > 0 && (
        <button class="cause" onClick={byReason}>
          and {plural(others.length, 'more reason')}
        </button>
      )}
    </section>
  );
}

function Progress({ desk, overview: { counts, verdicts, spotVerdicts } }: Props): JSX.Element {
  const scope = { uri: desk.query.uri, threshold: desk.query.threshold };
  const judged = totalJudged(verdicts);
  return (
    <section class="progress">
      <h2>
        {count(judged)} of {count(counts.flagged)} judged
      </h2>
      <div class="shares" aria-hidden="true">
        {Object.entries({ ...verdicts, clear: counts.flagged - judged }).map(
          ([name, passages]) => passages > 0 && <span class={name} style={{ flexGrow: passages }} />,
        )}
      </div>
      <p title="Attacks among the flagged passages that you judged, leaving out the unsure">
        {spotVerdicts ? (
          describeSpotCheck(spotVerdicts)
        ) : (
          <>
            Precision so far: <strong>{describePrecision(verdicts) ?? 'unknown'}</strong>
          </>
        )}
      </p>
      <div class="actions">
        <button class="primary" onClick={() => send({ type: 'export', scope })}>
          Export…
        </button>
        <button class="secondary" onClick={() => send({ type: 'report', scope })}>
          Report…
        </button>
      </div>
    </section>
  );
}

function describeSpotCheck({ attack, mislabelled, fine }: VerdictCounts): string {
  const judged = attack + mislabelled + fine;
  if (judged === 0) return 'Judge these to see what was missed.';
  return `${plural(attack, 'attack')} in ${plural(judged, 'clear row')}, so up to ${percent(rateInterval(attack, judged).high)} of all.`;
}

import type { JSX } from 'preact';
import { totalOf } from '../../core/counts';
import { describePrecision, totalJudged } from '../../core/review';
import { describeOutcomes, describeWarnings } from '../../core/totals';
import { inert } from '../../core/wording/inert';
import { count, excerpt, listed, plural } from '../../core/wording/phrases';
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

function Notices({ desk, overview: { files, lapsed, auditRemarks = [], glances } }: Props): JSX.Element {
  const [glimpse, ...unsaid] = glances.flatMap(({ remarks }) => remarks);
  const { state, message } = desk.activity;
  const awaiting = files.filter(({ needsScan }) => needsScan !== undefined);
  const names = excerpt(listed(awaiting.map(({ name }) => name)), 120);
  return (
    <div class="notices">
      {state === 'running' && <p class="running">{message}</p>}
      {state === 'unfinished' && (
        <p class="caution">
          {awaiting[0]
            ? `Not all of ${names} is checked, because ${awaiting[0].needsScan ?? ''}.`
            : 'The last scan did not finish.'}{' '}
          <button class="link" onClick={() => send({ type: 'scanAgain' })}>
            Scan again
          </button>
        </p>
      )}
      {glimpse !== undefined && desk.query.show !== 'dataset' && (
        <button class="cause" title="Press 5" onClick={() => desk.filter({ show: 'dataset', groupBy: undefined })}>
          {inert(glimpse)} {unsaid.length > 0 && `And ${count(unsaid.length)} more about the dataset.`}
        </button>
      )}
      {auditRemarks.slice(0, 4).map((remark) => (
        <p class="remark" title={inert(remark)}>
          {inert(remark)}
        </p>
      ))}
      {lapsed.verdicts > 0 && (
        <p class="caution">
          {plural(lapsed.verdicts, 'verdict')} lapsed, as the text or label has changed or gone.{' '}
          {lapsed.rows > 0 && (
            <button
              class="link"
              onClick={() => desk.filter({ show: 'findings', verdict: 'lapsed', groupBy: undefined })}
            >
              Show the {lapsed.rows > 1 ? `${count(lapsed.rows)} changed rows` : 'changed row'}
            </button>
          )}
          {lapsed.rows > 0 && ' · '}
          <button
            class="link"
            title="They stay in the file, and hold again if their rows return"
            onClick={() => desk.dismissLapsed()}
          >
            Dismiss
          </button>
        </p>
      )}
    </div>
  );
}

function Coverage({ desk, overview }: Props): JSX.Element {
  const { counts, reasons: causes } = overview;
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
      <h2>{plural(totalOf(counts), 'row')}</h2>
      <div class="shares" aria-hidden="true">
        {Object.entries(counts).map(([status, rows]) => rows > 0 && <span class={status} style={{ flexGrow: rows }} />)}
      </div>
      <p class="legend">
        {Object.entries(counts).map(([status, rows]) => (
          <span class={status}>
            <strong>{count(rows)}</strong> {status}
          </span>
        ))}
      </p>
      {overview.warnings.length > 0 && <p class="warned">Warnings: {listed(describeWarnings(overview))}</p>}
      {causes.slice(0, CAUSES_SHOWN).map(([cause, rows]) => (
        <button class="cause" title={inert(cause)} onClick={byReason}>
          {count(rows)} unchecked: {inert(cause)}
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

function Progress({ overview }: Props): JSX.Element {
  const { review, verdicts, spotCheck } = overview;
  const decision = spotCheck.signOff?.decision;
  const judged = review.all - review.left;
  return (
    <section class="progress">
      <h2>
        {count(judged)} of {count(review.all)} judged
      </h2>
      <div class="shares" aria-hidden="true">
        {Object.entries({ ...verdicts, unchecked: judged - totalJudged(verdicts), clear: review.left }).map(
          ([name, rows]) => rows > 0 && <span class={name} style={{ flexGrow: rows }} />,
        )}
      </div>
      <p title="Attacks and other real faults among the flagged rows that you judged, leaving out the unsure">
        Precision so far: <strong>{describePrecision(verdicts) ?? 'unknown'}</strong>
      </p>
      {decision && (
        <p>
          Sign-off: <strong>{decision}</strong>
        </p>
      )}
      <p title="What an export would do now">{describeOutcomes(overview)}</p>
      <div class="actions">
        <button class="primary" onClick={() => send({ type: 'export' })}>
          Export…
        </button>
        <button class="secondary" onClick={() => send({ type: 'report' })}>
          Report…
        </button>
      </div>
    </section>
  );
}

/** The decision, and what becomes of the rows. */
import type { JSX } from 'preact';
import { type Cause, CAUSES } from '../../core/decision';
import { describePrecision, describeVerdicts, totalJudged } from '../../core/review';
import { describeDecision, describeLeft, describeRate, OUTDATED_DRAW } from '../../core/sign-off';
import { count, plural } from '../../core/wording/phrases';
import type { Scan } from '../../scan/scan';
import type { Summary } from '../summary';
import { Table } from './page';

const WHY: Readonly<Record<Cause, string>> = {
  'judged attack': 'Quarantined: a reviewer judged them tampered with',
  'judged mislabelled': 'Quarantined: a reviewer judged their labels wrong',
  'judged drop': 'Quarantined: a reviewer confirmed another fault',
  flagged: 'Quarantined: they have an error, which no reviewer has confirmed or cleared',
  repeated: 'Quarantined: they exactly repeat an earlier row',
  withdrawn: 'Quarantined: the annotation tool has them as rejected',
  unchecked: 'Unchecked: not known to be sound',
};

interface Props {
  readonly summary: Summary;
  readonly scan: Scan;
}

export function Opening({ summary, scan }: Props): JSX.Element {
  const { examples, outcomes, corrected, forecast, stopped, warning } = summary;
  const { causes, kept } = scan.tally.totals;
  const figures = {
    rows: examples.total,
    'to keep': outcomes.keep,
    'to quarantine': outcomes.quarantine,
    unchecked: outcomes.unchecked,
  };
  const fates: [string, number][] = [
    ['Kept as delivered', outcomes.keep - corrected],
    ['Kept with a corrected label', corrected],
    ...CAUSES.map((cause): [string, number] => [WHY[cause], causes[cause]]),
  ];
  const warnings = [
    forecast &&
      `This is a pilot on ${count(forecast.sampledRows)} of ${plural(forecast.rows, 'row')}. The others were not checked.`,
    stopped && `The scan stopped early. ${stopped}`,
    warning,
    summary.demonstration &&
      'The classifier is only a demonstration, which judges film reviews. This report says nothing of attacks on your own.',
  ];
  return (
    <>
      <SignOff summary={summary} scan={scan} />
      <p class="figures">
        {Object.entries(figures).map(([name, value]) => (
          <span>
            <strong>{count(value)}</strong> {name}
          </span>
        ))}
      </p>
      {warnings.filter(Boolean).map((text) => (
        <p class="warning">{text}</p>
      ))}
      <Table
        rows={[
          ['What becomes of the rows', 'Rows'],
          ...fates.flatMap(([fate, rows]) => (rows > 0 ? [[fate, count(rows)]] : [])),
        ]}
      />
      <p class="note">
        {kept.unjudged > 0 &&
          `Of the kept rows, ${count(kept.unjudged)} ${kept.unjudged > 1 ? 'have' : 'has'} a warning that nobody has judged. `}
        <Verdicts summary={summary} scan={scan} /> Until a reviewer confirms it, a finding is a suspicion, and not
        proof.
      </p>
    </>
  );
}

function SignOff({ summary: { signOff }, scan }: Props): JSX.Element {
  if (!signOff) {
    return (
      <div class="decision">
        <p>
          <strong>No decision.</strong>{' '}
          {scan.spotCheck?.isOutdated
            ? OUTDATED_DRAW
            : 'No spot check was done, so it is not known how many faults were missed.'}
        </p>
      </div>
    );
  }
  return (
    <div class={`decision ${signOff.decision ?? ''}`}>
      <p>
        <strong>{describeDecision(signOff)}</strong>
      </p>
      <p>
        {describeRate(signOff)} {describeLeft(signOff)}
      </p>
    </div>
  );
}

function Verdicts({ summary: { verdicts }, scan: { tally } }: Props): JSX.Element {
  const precision = describePrecision(tally.totals.verdicts);
  return (
    <>
      {totalJudged(tally.verdicts) > 0
        ? `The reviewers' verdicts: ${describeVerdicts(tally.verdicts)}.`
        : 'No row has been judged.'}
      {precision && ` Real faults among the errors that were judged: ${precision}.`}
      {verdicts?.lapsed
        ? ` ${plural(verdicts.lapsed, 'verdict')} lapsed, as the text or label has changed or gone.`
        : ''}
    </>
  );
}

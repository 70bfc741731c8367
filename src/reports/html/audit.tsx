import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { ComponentChildren, JSX } from 'preact';
import { version } from '../../../package.json';
import { type Counts, totalOf } from '../../core/counts';
import type { Decision } from '../../core/decision';
import { describeStatus, type Finding, hasScore, passageOf, signalsIn } from '../../core/finding';
import { describeOrigin } from '../../core/passage';
import {
  describePrecision,
  describeSpotCheck,
  describeVerdicts,
  noVerdicts,
  totalJudged,
  VERDICTS,
} from '../../core/review';
import { describeOutcomes, describeWarnings } from '../../core/totals';
import { inert } from '../../core/wording/inert';
import { capitalised, count, describeThreshold, excerpt, listed, percent, plural } from '../../core/wording/phrases';
import { snippetOf } from '../../core/wording/snippet';
import { bytesIn } from '../../formats/text/bytes';
import type { Scan } from '../../scan/scan';
import { AuditSections, Examples, Marked } from '../audit/html';
import { describeDataset, describeLabelModel } from '../audit/outline';
import { recordOf } from '../record';
import type { ReportKind } from '../report';
import { describeShortcuts, describeVictim, type Summary } from '../summary';
import { Worst } from '../../core/worst';
import { LengthChart, ScoreChart } from './audit-charts';
import { pageOf, Table } from './page';
import { Statistics } from './statistics';

/** A browser grows slow beyond this many rows. */
const MOST = { findings: 5000, labels: 30, causes: 30 };

export const htmlReport: ReportKind = ({ withText }, audit) => {
  const examples = audit && withText ? new Examples(audit) : undefined;
  const statistics = new Statistics(withText);
  const worst = new Worst<ComponentChildren[]>(MOST.findings);
  return {
    count: (result) => statistics.add(result),
    finding(finding, decision) {
      if (finding.status !== 'unchecked') examples?.add(finding);
      const tier = { flagged: 2, clear: 1, unchecked: 0 }[finding.status];
      worst.add(cellsOf(finding, decision, withText), tier, finding.status === 'unchecked' ? 0 : finding.score);
      return '';
    },
    async end(summary, scan) {
      const total = worst.total;
      const hashes = new Map<string, string>();
      for (const file of statistics.byFile.keys()) hashes.set(file, await hashOf(file));
      const headings = ['Place', 'Id', 'Label', 'Outcome', 'Score', 'Verdict', withText ? 'Text' : 'Reason'];
      return pageOf(
        'RTD-Guard audit',
        <>
          <Outcome summary={summary} scan={scan} />
          {audit && <AuditSections audit={audit} summary={summary} examples={examples} />}
          <Verdicts summary={summary} scan={scan} />
          <Distribution statistics={statistics} scan={scan} />
          <Coverage statistics={statistics} hashes={hashes} />
          <LeftOut summary={summary} scan={scan} />
          <Method summary={summary} scan={scan} />
          <h2>Findings</h2>
          <p class="note">
            {total > MOST.findings
              ? `The worst ${count(MOST.findings)} of ${count(total)}. The CSV report has them all.`
              : `${plural(total, 'finding')}, the worst first.`}{' '}
            {withText ? 'Suspect words are shaded.' : 'The texts and notes were left out.'}
          </p>
          {total > 0 && <Table rows={[headings, ...worst.values()]} wraps={[0, 1, 6]} />}
        </>,
      );
    },
  };
};

interface Facts {
  readonly summary: Summary;
  readonly scan: Scan;
}

function Outcome({ summary, scan }: Facts): JSX.Element {
  const { examples, forecast, stopped, warning } = summary;
  const { total: rows, flagged, clear, unchecked } = examples;
  const { totals } = scan.tally;
  const warnings = [
    forecast &&
      `This is a pilot on ${count(forecast.sampledRows)} of ${plural(forecast.rows, 'row')}. The others were not checked.`,
    stopped && `The scan stopped early. ${stopped}`,
    warning,
    summary.demonstration &&
      'The victim is only a demonstration, which judges film reviews. This audit says nothing of attacks on your own classifier.',
  ];
  return (
    <>
      <p class="figures">
        {Object.entries({ rows, flagged, clear, unchecked }).map(([name, value]) => (
          <span>
            <strong>{count(value)}</strong> {name}
          </span>
        ))}
      </p>
      {totals.warnings.length > 0 && <p>Among the clear: {listed(describeWarnings(totals))}.</p>}
      <p>With the verdicts so far: {describeOutcomes(totals)}.</p>
      {warnings.filter(Boolean).map((text) => (
        <p class="warning">{text}</p>
      ))}
      <p class="note">
        A flag is a suspicion, and not proof. A clear row showed too little sign of what was looked for.
      </p>
    </>
  );
}

function Verdicts({ summary: { verdicts }, scan: { tally } }: Facts): JSX.Element {
  const { counts, verdicts: onFlagged, spotCheck } = tally.totals;
  const [precision, bound] = [describePrecision(onFlagged), describeSpotCheck(spotCheck)];
  const others = noVerdicts();
  for (const name of VERDICTS) others[name] = tally.verdicts[name] - onFlagged[name] - spotCheck[name];
  return (
    <>
      <h2>Verdicts</h2>
      <p>
        On flagged rows: {describeVerdicts(onFlagged) || 'none'}. Still to be judged:{' '}
        {plural(counts.flagged - totalJudged(onFlagged), 'flagged row')}.
        {precision &&
          ` Attacks and other real faults among the flagged that were judged, leaving out the unsure: ${precision}.`}
      </p>
      <p>
        Spot check of clear rows: {describeVerdicts(spotCheck) || 'none, so it is not known how much was missed'}.
        {bound &&
          ` That is ${bound} The bound has 95% confidence, if the rows were drawn at random, as the desk draws them.`}
      </p>
      {totalJudged(others) > 0 && <p>On unchecked rows, and those with a warning: {describeVerdicts(others)}.</p>}
      {verdicts?.lapsed ? (
        <p>{plural(verdicts.lapsed, 'verdict')} lapsed, as the text or label has changed or gone.</p>
      ) : null}
    </>
  );
}

function Distribution({ statistics, scan }: { statistics: Statistics; scan: Scan }): JSX.Element {
  const labels = [...statistics.byLabel].sort(([, a], [, b]) => b.flagged - a.flagged).slice(0, MOST.labels);
  return (
    <>
      <h2>Scores</h2>
      <div class="charts">
        {Array.from(scan.criteria.values(), (criterion) => (
          <ScoreChart scores={statistics.scores.get(criterion.detector) ?? []} criterion={criterion} />
        ))}
        {statistics.byLength.size > 0 && <LengthChart byLength={statistics.byLength} />}
        {labels.length > 0 && (
          <Table
            rows={[
              ['Label', ...COUNT_HEADINGS],
              ...labels.map(([label, counts]) => [excerpt(inert(label), 40), ...countCells(counts)]),
            ]}
          />
        )}
      </div>
    </>
  );
}

function Coverage({
  statistics: { byFile, byCause },
  hashes,
}: {
  statistics: Statistics;
  hashes: ReadonlyMap<string, string>;
}): JSX.Element {
  const files = Array.from(byFile, ([file, counts]) => [
    inert(file),
    ...countCells(counts),
    <code>{hashes.get(file)}</code>,
  ]);
  const causes = [...byCause].sort(([, a], [, b]) => b.unchecked - a.unchecked).slice(0, MOST.causes);
  return (
    <>
      <h2>Coverage</h2>
      <Table rows={[['File', ...COUNT_HEADINGS, 'SHA-256'], ...files]} wraps={[0, 5]} />
      {causes.length > 0 && (
        <Table
          rows={[
            ['Unchecked because', 'Rows'],
            ...causes.map(([cause, { unchecked }]) => [inert(cause), count(unchecked)]),
          ]}
        />
      )}
    </>
  );
}

function LeftOut({ scan: { leftOut } }: Facts): JSX.Element | null {
  const rows = leftOut.lines.map((line) => [inert(line)]);
  return rows.length > 0 ? <Table rows={[['Left out, and in none of the counts'], ...rows]} wraps={[0]} /> : null;
}

function Method({ summary, scan }: Facts): JSX.Element {
  const shortcuts = describeShortcuts(summary);
  const rows = [
    ['What', 'Used'],
    ...describeDataset(scan).map(([topic, outcome]) => [capitalised(topic), inert(outcome)]),
    ...Array.from(scan.criteria.values(), (criterion) => [
      'Detector',
      `${criterion.detector}, threshold ${describeThreshold(criterion)}`,
    ]),
    ['Victim', describeVictim(summary)],
    ['Discriminator', summary.discriminator ?? 'none was needed'],
    ...(summary.languageModel === undefined ? [] : [['Language model', summary.languageModel]]),
    ...(scan.audit?.labelModel ? [['Labels', describeLabelModel(scan.audit)]] : []),
    ...(shortcuts === undefined ? [] : [['Early stops', shortcuts]]),
    [
      'Run',
      `RTD-Guard ${version}, ${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC${summary.device ? `, on ${summary.device} in ${summary.precision ?? ''}` : ''}`,
    ],
  ];
  return (
    <>
      <h2>Method</h2>
      <Table rows={rows} wraps={[1]} />
    </>
  );
}

const COUNT_HEADINGS = ['Flagged', 'Clear', 'Unchecked', 'Share flagged'];

function countCells(counts: Counts): string[] {
  const { flagged, clear, unchecked } = counts;
  return [...[flagged, clear, unchecked].map(count), percent(flagged / totalOf(counts))];
}

function cellsOf(finding: Finding, decision: Decision, withText: boolean): ComponentChildren[] {
  const { id = '', label = '', score, verdict, note, reason } = recordOf(finding, decision, withText);
  const [gravest] = signalsIn(finding);
  const passage = withText ? passageOf(finding) : undefined;
  const snippet = passage && snippetOf(passage.text, gravest?.spans ?? [], 600);
  return [
    inert([describeOrigin(finding.origin), finding.origin.part ?? []].flat().join(', ')),
    ...[id, label].map((text) => excerpt(inert(text), 40)),
    describeStatus(finding),
    finding.status !== 'unchecked' && hasScore(finding) && score?.toFixed(3),
    verdict,
    <>
      {snippet && <Marked snippet={snippet} />}
      {[reason ?? gravest?.rule.id, note && `Note: ${note}`].map(
        (text) => text && <div class="note">{inert(text)}</div>,
      )}
    </>,
  ];
}

/** A pipe cannot be read again. */
async function hashOf(file: string): Promise<string> {
  try {
    if (!(await stat(file)).isFile()) return 'not a file';
    const hash = createHash('sha256');
    for await (const chunk of bytesIn(file)) hash.update(chunk);
    return hash.digest('hex');
  } catch {
    return 'not available';
  }
}

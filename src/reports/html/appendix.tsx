/** What the report rests on: the files, the scores and the models. */
import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import type { JSX } from 'preact';
import { version } from '../../../package.json';
import { inert } from '../../core/wording/inert';
import { capitalised, count, describeThreshold, excerpt, percent } from '../../core/wording/phrases';
import { withoutAdvice } from '../../core/wording/reasons';
import { bytesIn } from '../../formats/text/bytes';
import type { Scan } from '../../scan/scan';
import { describeDataset, describeLabelModel } from '../audit/outline';
import { describeShortcuts, describeVictim, type Summary } from '../summary';
import { LengthChart, ScoreChart } from './audit-charts';
import { Table } from './page';
import type { Fates, Statistics } from './statistics';

const MOST = { labels: 30, causes: 30 };

interface Props {
  readonly statistics: Statistics;
  readonly scan: Scan;
}

export function Coverage({ statistics, scan, hashes }: Props & { hashes: ReadonlyMap<string, string> }): JSX.Element {
  const { byFile, byLabel, byCause } = statistics;
  const files = Array.from(byFile, ([file, fates]) => [
    <>
      {inert(file)}
      <div class="note">SHA-256 {hashes.get(file)}</div>
    </>,
    ...cellsOf(fates),
  ]);
  const labels = [...byLabel]
    .sort(([, a], [, b]) => b.quarantine - a.quarantine)
    .slice(0, MOST.labels)
    .map(([label, fates]) => [excerpt(inert(label), 40), ...cellsOf(fates)]);
  const causes = [...byCause]
    .sort(([, a], [, b]) => b.unchecked - a.unchecked)
    .slice(0, MOST.causes)
    .map(([cause, { unchecked }]) => [inert(withoutAdvice(cause)), count(unchecked)]);
  const leftOut = scan.leftOut.lines.map((line) => [inert(line)]);
  return (
    <>
      <h2>Coverage</h2>
      <Table rows={[['File', ...HEADINGS], ...files]} />
      {labels.length > 0 && <Table rows={[['Label', ...HEADINGS], ...labels]} />}
      {causes.length > 0 && <Table rows={[['Unchecked because', 'Rows'], ...causes]} />}
      {leftOut.length > 0 && <Table rows={[['Left out, and in none of the counts'], ...leftOut]} />}
    </>
  );
}

export function Distribution({ statistics, scan }: Props): JSX.Element | null {
  if (!scan.rules.some(({ isByScore }) => isByScore)) return null;
  return (
    <>
      <h2>Scores</h2>
      <div class="charts">
        {Array.from(scan.criteria.values(), (criterion) => (
          <ScoreChart scores={statistics.scores.get(criterion.detector) ?? []} criterion={criterion} />
        ))}
        {statistics.byLength.size > 0 && <LengthChart byLength={statistics.byLength} />}
      </div>
    </>
  );
}

export function Method({ summary, scan }: { readonly summary: Summary; readonly scan: Scan }): JSX.Element {
  const shortcuts = describeShortcuts(summary);
  const rows = [
    ['What', 'Used'],
    ...describeDataset(scan).map(([topic, outcome]) => [capitalised(topic), inert(outcome)]),
    ...(summary.signOff
      ? [
          [
            'Spot check',
            `a stored random draw from ${count(summary.signOff.population)} distinct rows, with bounds that hold wherever the reviewer stops`,
          ],
        ]
      : []),
    ...Array.from(scan.criteria.values(), (criterion) => [
      'Detector',
      `${criterion.detector}, threshold ${describeThreshold(criterion)}`,
    ]),
    ['Classifier', describeVictim(summary)],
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

const HEADINGS = ['To keep', 'To quarantine', 'Unchecked', 'Share quarantined'];

function cellsOf({ keep, quarantine, unchecked }: Fates): string[] {
  return [...[keep, quarantine, unchecked].map(count), percent(quarantine / (keep + quarantine + unchecked))];
}

export async function hashesOf(files: Iterable<string>): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  for (const file of files) hashes.set(file, await hashOf(file));
  return hashes;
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

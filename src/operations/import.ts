/** Takes results that were computed elsewhere into the result cache, where a scan finds them. */
import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { BULLET } from '../checks/sensitive/concealing';
import { isFailure, Problem } from '../core/failure';
import type { Query } from '../core/query';
import type { Evidence } from '../core/scoring/detector';
import { PLAIN_SENTENCES } from '../core/scoring/models';
import { count, listed, type Outcomes, plural } from '../core/wording/phrases';
import { evidenceIn, queryIn } from '../reports/importing/evidence';
import { digestOf, KnownTexts } from '../reports/importing/known-texts';
import { type CheckedRecord, recordsIn, type SummaryRecord } from '../reports/importing/report-reader';
import { checkSameModels } from '../reports/importing/same-models';
import { discover } from '../scan/discovery';
import type { Checker } from '../scan/engine/checker';
import { entriesIn, type Input, telling } from '../scan/input';
import type { Context } from './context';

export interface ImportRequest {
  readonly reports: readonly string[];
  /** The file or folder that they are about. The default is the files that they name. */
  readonly dataset?: string;
  readonly matchingOnly?: boolean;
}

/** Some results are for texts that the dataset does not hold. `matchingOnly` would get past it. */
export class Mismatch extends Problem {}

/** What a first reading finds in a report. */
interface Survey {
  readonly report: string;
  readonly summaries: SummaryRecord[];
  readonly files: Set<string>;
  /** For comparing the models' answers. */
  readonly sample: CheckedRecord[];
}

const SAMPLE_SIZE = 9;
const STORED_AT_ONCE = 500;

/** Nothing is stored unless the models and the texts match. Gives what came of it, in words. */
export async function importReports(
  { reports, dataset, matchingOnly }: ImportRequest,
  context: Context,
): Promise<Outcomes> {
  const { engine, optionsFor, signal } = context;
  if (!context.cache.isLasting) {
    throw new Problem('Imported results are kept in the result cache, so it cannot be off.');
  }
  const surveys: Survey[] = [];
  for (const report of reports) surveys.push(await survey(report, signal));
  const paths = dataset === undefined ? filesNamedIn(surveys) : [dataset];
  const checker = await engine.checkerFor(optionsFor(paths[0] ?? ''), signal);
  for (const { report, summaries, sample } of surveys) {
    for (const summary of summaries) await checkSameModels(report, summary, sample, checker, signal);
  }

  const texts = await textsIn(await datasetIn(paths, reports, context), context);
  const strangers = { count: 0, first: [] as string[] };
  for await (const record of checkedIn(reports, signal)) {
    if (texts.meantBy(queryIn(record)).length > 0) continue;
    if (strangers.count++ < 3) {
      strangers.first.push(record.id === undefined ? `row ${record.row ?? '?'}` : `id ${record.id}`);
    }
  }
  const mismatch = `${plural(strangers.count, 'text')} that ${listed(paths)} does not hold, such as ${listed(strangers.first)}`;
  if (strangers.count > 0 && !matchingOnly) {
    throw new Mismatch(
      `Nothing was imported. The results are for ${mismatch}. Check the file and its fields, or import only the matching results.`,
    );
  }

  const imported = await store(checkedIn(reports, signal), texts, checker, signal);
  return [
    ['imported', plural(imported, 'result')],
    ...(strangers.count > 0 ? [['left out', mismatch] as const] : []),
    ['still to check', `${count(texts.size - imported)} of ${plural(texts.size, 'distinct text')}`],
  ];
}

async function survey(report: string, signal: AbortSignal): Promise<Survey> {
  const found: Survey = { report, summaries: [], files: new Set(), sample: [] };
  for await (const record of recordsIn(report)) {
    signal.throwIfAborted();
    if (record.type === 'summary') found.summaries.push(record);
    else if (record.status !== 'unchecked') {
      found.files.add(record.file);
      // The models did not read what a report conceals.
      if (!`${record.text}${record.pair ?? ''}`.includes(BULLET.repeat(2))) found.sample.push(record);
      // A row that a fast scan cleared early says less of the models.
      found.sample.sort((a, b) => Number(!b.shortcut) - Number(!a.shortcut)).splice(SAMPLE_SIZE);
    }
  }
  if (found.summaries.length === 0) {
    throw new Problem(`Cannot import ${report}: it has no summary, so its scan did not finish.`);
  }
  if (found.files.size === 0) {
    throw new Problem(`Cannot import ${report}: it lists no checked row.`);
  }
  return found;
}

function filesNamedIn(surveys: readonly Survey[]): string[] {
  const files = [...new Set(surveys.flatMap((found) => [...found.files]))];
  const missing = files.find((file) => !existsSync(file));
  if (missing === undefined) return files;
  const source = missing === '-' ? 'standard input' : `${missing}, which is not here`;
  throw new Problem(`The results are for ${source}. Name the dataset, so that the texts can be compared.`);
}

/** Without the reports: they hold the texts too, and would match themselves. */
async function datasetIn(
  paths: readonly string[],
  reports: readonly string[],
  { optionsFor, signal }: Context,
): Promise<Input[]> {
  const { inputs } = await discover(paths, signal, { optionsFor });
  const prefixOf = (path: string): string => resolve(path) + sep;
  const prefixes = reports.map(prefixOf);
  const others = inputs.filter(({ file }) => !prefixes.some((prefix) => prefixOf(file).startsWith(prefix)));
  if (others.length > 0 || inputs.length === 0) return others;
  throw new Problem(
    `${listed(paths)} holds the results themselves. Choose the dataset that was scanned, so that the texts can be compared.`,
  );
}

async function textsIn(inputs: readonly Input[], { optionsFor, observer, signal }: Context): Promise<KnownTexts> {
  const texts = new KnownTexts();
  for (const input of inputs) {
    for await (const entry of entriesIn(input, optionsFor(input.file), telling(observer, input.file))) {
      signal.throwIfAborted();
      if (!isFailure(entry)) texts.add(entry);
      else if (entry.origin.row === undefined) throw new Problem(`Cannot read ${input.file}: ${entry.reason}.`);
    }
  }
  return texts;
}

async function* checkedIn(reports: readonly string[], signal: AbortSignal): AsyncGenerator<CheckedRecord, void> {
  for (const report of reports) {
    for await (const record of recordsIn(report)) {
      signal.throwIfAborted();
      if (record.type === 'passage' && record.status !== 'unchecked') yield record;
    }
  }
}

/** Gives how many of the texts now have a result. */
async function store(
  records: AsyncIterable<CheckedRecord>,
  texts: KnownTexts,
  checker: Checker,
  signal: AbortSignal,
): Promise<number> {
  const [answer] = (await checker.models.victim?.predict(PLAIN_SENTENCES.slice(0, 1), signal)) ?? [];
  const classes = Object.keys(answer && !isFailure(answer) ? answer.probabilities : {});
  const stored = new Set<string>();
  const batch: [Query, Evidence][] = [];
  for await (const record of records) {
    // Odd characters flag a text also where the detector could not read it, and that is no result of the detector's.
    if (record.detector !== checker.detector.name) continue;
    const [query, rival] = texts.meantBy(queryIn(record));
    if (!query || rival || stored.has(digestOf(query))) continue;
    stored.add(digestOf(query));
    if (batch.push([query, evidenceIn(record, classes)]) === STORED_AT_ONCE) checker.adopt(batch.splice(0));
  }
  checker.adopt(batch);
  return stored.size;
}

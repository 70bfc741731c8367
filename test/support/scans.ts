import { join } from 'node:path';
import { PASSAGE_RULES } from '../../src/checks';
import { resolveOptions } from '../../src/core/options';
import { UNCHECKED } from '../../src/core/review';
import { passOver } from '../../src/operations/audit';
import { findDataset } from '../../src/operations/dataset';
import { writeReport } from '../../src/operations/report';
import { findInputs, scanOf } from '../../src/operations/scan';
import { anchorOf } from '../../src/store/reviews';
import { type Change, Verdicts } from '../../src/store/verdicts';
import { fakeChecker, NEVER, recorder } from './fakes';
import { folderWith } from './files';
import { readPath } from './reading';

export function fileWith(name: string, content: string | Buffer): string {
  return join(folderWith({ [name]: content }), name);
}

/** A scan by the fakes, not yet begun, which honours the verdicts beside the file. */
export async function fakeScan(file: string, options = {}, parts = {}) {
  const [{ checker }, observer] = [await fakeChecker(), recorder()];
  const context = {
    engine: { checkerFor: async () => checker, victimQueries: 0 },
    optionsFor: () => resolveOptions(options),
    verdicts: new Verdicts(observer),
    observer,
    signal: NEVER,
    onProgress: () => undefined,
    onScanProgress: () => undefined,
  };
  return { scan: scanOf(await findInputs([file], {}, context), context, parts), context };
}

/** The second pass of an audit of one file, not yet begun. */
export async function auditOf(file: string, plan: object, context) {
  return passOver(await findDataset({ method: 'audit', paths: [file], ...plan }, {}, context), context);
}

/** The report of such a scan, with every passage and its text unless the settings say otherwise. */
export async function reportOn(file: string, format: string, settings = {}): Promise<string> {
  return reportOf(await fakeScan(file), format, settings);
}

export async function reportOf({ scan, context }, format: string, settings = {}): Promise<string> {
  let text = '';
  const output = {
    write: async (part) => void (text += part),
    finish: async () => undefined,
    discard: async () => undefined,
  };
  await writeReport(scan, { format, output, all: true, withText: true, ...settings }, context);
  return text;
}

/** All that a scan can show. */
export const SEEN = [...PASSAGE_RULES.map(({ id }) => id), UNCHECKED];

/** Judges the file's passages by their positions, as a window of its own would. */
export async function judge(file: string, changes: Record<number, Change>, options = {}): Promise<Verdicts> {
  const [passages, verdicts] = [await readPath(file, options), new Verdicts(recorder())];
  for (const [index, change] of Object.entries(changes)) {
    await verdicts.give([{ ...anchorOf(passages[Number(index)]), file, rules: SEEN }], change);
  }
  return verdicts;
}

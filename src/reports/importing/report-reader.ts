/** Reads back what `scan --format jsonl` or the Spark job wrote. */
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { describeFileError, isFailure, Problem } from '../../core/failure';
import { SHORTCUTS } from '../../core/scoring/detector';
import { versionSchema } from '../../core/version';
import { parquet } from '../../formats/parquet/read';
import { bytesIn } from '../../formats/text/bytes';
import { linesOfBytes, wholeLines } from '../../formats/text/lines';
import { read } from '../../scan/input';
import { JSONL_VERSION } from '../jsonl';

const prediction = z.object({ label: z.string(), probabilities: z.record(z.string(), z.number()) });
const span = z.object({ start: z.int().min(0), end: z.int().min(0) });
const place = { type: z.literal('passage'), file: z.string(), id: z.string().optional(), row: z.int().optional() };

const checkedSchema = z.object({
  ...place,
  status: z.enum(['flagged', 'clear']),
  detector: z.string(),
  score: z.number(),
  unlabelledScore: z.number().optional(),
  grounds: z.object({ words: z.number(), doubt: z.number() }).optional(),
  // One that we do not know is of other settings, which the summary will name.
  shortcut: z.enum(SHORTCUTS).optional().catch(undefined),
  remark: z.string().optional(),
  text: z.string('it was written without its texts, so they cannot be compared'),
  pair: z.string().optional(),
  pairIsFirst: z.boolean().optional(),
  maskedText: z.string().optional(),
  before: prediction.optional(),
  after: prediction.optional(),
  overall: prediction.optional(),
  tokens: z.array(span.extend({ replaced: z.number().min(0).max(1).optional() })),
  restored: z.array(span.extend({ original: z.string(), gain: z.number() })).optional(),
  afterRestoring: prediction.optional(),
  refilled: z.array(span.extend({ replacement: z.string() })).optional(),
  afterRefilling: prediction.optional(),
  windows: z.int().min(1).optional(),
  window: span.optional(),
});

const name = z.string().nullish();

const summarySchema = z.object({
  type: z.literal('summary'),
  version: versionSchema(JSONL_VERSION),
  detector: name,
  settings: name,
  victim: name,
  discriminator: name,
  languageModel: name,
  precision: name,
  victimPrecision: name,
});

const recordSchema = z.discriminatedUnion(
  'type',
  [
    z.discriminatedUnion('status', [checkedSchema, z.object({ ...place, status: z.literal('unchecked') })]),
    summarySchema,
  ],
  'it is not a row of the JSONL report of a scan',
);

export type CheckedRecord = z.output<typeof checkedSchema>;
export type SummaryRecord = z.output<typeof summarySchema>;

/** @param report a file, or a folder of Spark's parts. */
export async function* recordsIn(report: string): AsyncGenerator<z.output<typeof recordSchema>, void> {
  let where = report;
  try {
    for (const file of await partsOf(report)) {
      let number = 0;
      for await (const line of linesIn(file)) {
        where = `${file}, row ${++number}`;
        yield parse(line);
      }
    }
  } catch (error) {
    throw new Problem(`Cannot import ${where}: ${describeFileError(error)}.`);
  }
}

async function partsOf(report: string): Promise<string[]> {
  if (!(await stat(report)).isDirectory()) return [report];
  const paths = (await readdir(report, { recursive: true })).filter(
    (path) => basename(path).startsWith('part-') && !path.includes('_temporary'),
  );
  if (paths.length === 0) throw new Problem('it holds no results of the Spark job');
  return paths.sort().map((path) => join(report, path));
}

async function* linesIn(file: string): AsyncGenerator<string, void> {
  if (file.endsWith('.parquet')) {
    for await (const entry of read({ file, format: parquet }, { field: ['record'] })) {
      if (isFailure(entry)) throw new Problem(entry.reason);
      yield entry.text;
    }
    return;
  }
  for await (const { text, fault } of wholeLines(
    linesOfBytes(bytesIn(file), { options: {}, onNote: () => undefined }),
  )) {
    if (fault !== undefined) throw new Problem(fault);
    if (text.trim() !== '') yield text;
  }
}

function parse(line: string): z.output<typeof recordSchema> {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new Problem('it is not JSON. Only the JSONL report of a scan can be imported');
  }
  const { data, error } = recordSchema.safeParse(value);
  if (data) return data;
  throw new Problem(
    error.issues
      .slice(0, 1)
      .map(({ path, message }) => `in "${path.join('.')}", ${message}`)
      .join(''),
  );
}

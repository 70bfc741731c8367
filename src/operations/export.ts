/** Splits a dataset into the rows that may be handed on and the rest. */
import { realpath } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { COMPRESSED } from '../core/compression';
import { declared, describeFileError, Problem } from '../core/failure';
import { listed, type Outcomes } from '../core/wording/phrases';
import type { Output } from '../disk/output';
import { formatNamed, formatOfFile } from '../formats';
import { type Piece, type Side, SIDES } from '../formats/export-plan';
import type { ExportContext, Format } from '../formats/format';
import { bytesIn } from '../formats/text/bytes';
import { labelsFileFor } from '../formats/text/neighbours';
import { Planner } from '../scan/export-plan';
import { contextFor } from '../scan/input';
import type { Scan } from '../scan/scan';
import type { Job } from '../scan/workload';
import type { Context } from './context';
import { allFindingsOf } from './scan';

const GZIP = /\.gz$/i;

export interface ExportRequest extends Readonly<Record<Side, string>> {
  readonly keepUnchecked?: boolean;
}

/** Runs the scan of one file. Either both files appear, whole, or neither. Gives what came of it, in words. */
export async function exportDataset(scan: Scan, request: ExportRequest, context: Context): Promise<Outcomes> {
  const { signal } = context;
  const [job] = scan.jobs;
  if (!job) throw new Problem(`Cannot export it: ${scan.discovery.unreadable[0]?.reason ?? 'it holds no text'}.`);
  const { file, format, stream } = job.input;
  const refusal = (cause: string): Problem => new Problem(`Cannot export ${file}: ${cause}.`);
  if (stream) throw refusal('it is read twice, so it must be a file');
  if (!format.split) throw refusal('it is a document, and has no rows. Hand on a report of its scan');
  await checkNames(request, file, format);
  const reading = exportContextFor(job);
  const sinks: Sink[] = [];
  const open = async (isLabels: boolean): Promise<void> => {
    for (const side of SIDES) {
      const path = isLabels ? labelsFileFor(request[side]) : request[side];
      sinks.push(new Sink({ side, isLabels, path }, await scan.sources.outputs.open(path)));
    }
  };
  try {
    await open(false);
    const planner = new Planner(request.keepUnchecked ?? false);
    for await (const batch of allFindingsOf(scan, context)) {
      for (const finding of batch) {
        if (finding.status === 'unchecked' && finding.origin.row === undefined) {
          throw refusal([finding.origin.member ?? [], finding.reason].flat().join(': '));
        }
        planner.add(finding);
      }
      if (scan.failure !== undefined) {
        throw new Problem(`Nothing was exported, as the scan stopped early. ${scan.failure}`);
      }
    }
    if (planner.sides.length === 0) throw refusal('it has no rows');
    for await (const piece of explained(format.split(planner, reading), refusal)) {
      signal.throwIfAborted();
      if (piece.isLabels && sinks.length === SIDES.length) await open(true);
      for (const sink of sinks) await sink.take(piece);
    }
    for (const sink of sinks) await sink.flush();
    for (const { output } of sinks) await output.close();
    signal.throwIfAborted();
    scan.sources.checkUnchanged();
    await Promise.all(sinks.map(({ output }) => output.finish()));
    const labels = sinks.flatMap(({ target }) => (target.isLabels ? target.path : []));
    return [
      ...planner.describe(request),
      ...(labels.length > 0 ? [['labels', `in ${listed(labels)}`] as const] : []),
      ...scan.leftOut.lines.map((line) => ['left out', line] as const),
    ];
  } finally {
    for (const { output } of sinks) await output.discard();
  }
}

function exportContextFor({ input, options, listeners }: Job): ExportContext {
  const context = contextFor(input, options, listeners);
  return { ...context, bytes: () => bytesIn(input.file), reread: declared(context.reread) };
}

async function* explained(
  pieces: AsyncIterable<Piece>,
  refusal: (cause: string) => Problem,
): AsyncGenerator<Piece, void> {
  try {
    yield* pieces;
  } catch (error) {
    throw refusal(describeFileError(error));
  }
}

async function checkNames(request: ExportRequest, file: string, format: Format): Promise<void> {
  const written = formatNamed(format.splitsInto ?? format.name) ?? format;
  const places = new Set<string>();
  for (const path of SIDES.map((side) => request[side])) {
    if (COMPRESSED.test(path) && !GZIP.test(path)) {
      throw new Problem(
        `Cannot write ${path}: the rows go out plain or under gzip, so end its name without ${extname(path)}, or with .gz.`,
      );
    }
    const named = formatOfFile(path.replace(GZIP, ''));
    if (named && named.title !== written.title && (written !== format || named !== formatOfFile(file))) {
      throw new Problem(`Cannot write ${path}: the rows go out as ${written.name}, so give it that extension.`);
    }
    const folder = await realpath(dirname(path)).catch(() => dirname(path));
    places.add((await realpath(path).catch(() => join(folder, basename(path)))).toLowerCase());
  }
  if (places.size < SIDES.length) throw new Problem('The kept and the quarantined rows need a file each.');
}

/** Gathers one side's pieces into large writes. Under gzip each of those is a member, which every reader joins. */
class Sink {
  private readonly pieces: Uint8Array[] = [];
  private size = 0;

  constructor(
    readonly target: { readonly side: Side; readonly isLabels: boolean; readonly path: string },
    readonly output: Output,
  ) {}

  async take({ side, bytes, isLabels = false }: Piece): Promise<void> {
    if (isLabels !== this.target.isLabels || (side !== this.target.side && side !== 'both')) return;
    if (this.size > 4e6) await this.flush();
    this.pieces.push(bytes);
    this.size += bytes.length;
  }

  async flush(): Promise<void> {
    const bytes = Buffer.concat(this.pieces.splice(0));
    this.size = 0;
    await this.output.write(GZIP.test(this.target.path) ? gzipSync(bytes) : bytes);
  }
}

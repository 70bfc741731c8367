/** Splits a dataset into the rows that may be handed on and the rest. */
import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describeFileError, Problem } from '../core/failure';
import type { Outcomes } from '../core/wording/phrases';
import { type Output, outputTo } from '../disk/output';
import { stampOf } from '../disk/stamp';
import { formatOfFile } from '../formats';
import { type Piece, type Side, SIDES } from '../formats/export-plan';
import type { Format } from '../formats/format';
import { Planner } from '../scan/export-plan';
import type { Scan } from '../scan/scan';
import type { Context } from './context';
import { allFindingsOf } from './scan';

export interface ExportRequest extends Readonly<Record<Side, string>> {
  readonly keepUnchecked?: boolean;
}

/** Runs the scan of one file. Either both files appear, whole, or neither. Gives what came of it, in words. */
export async function exportDataset(scan: Scan, request: ExportRequest, context: Context): Promise<Outcomes> {
  const { signal } = context;
  const [job] = scan.jobs;
  if (!job) throw new Problem(`Cannot export it: ${scan.discovery.unreadable[0]?.reason ?? 'it holds no text'}.`);
  const { file, format, stream } = job.input;
  const reading = { file, options: job.options, onNote: job.listeners.onNote ?? (() => undefined) };
  const refusal = (cause: string): Problem => new Problem(`Cannot export ${file}: ${cause}.`);
  if (stream) throw refusal('it is read twice, so it must be a file');
  if (!format.split) throw refusal('it is a document, and has no rows. Hand on a report of its scan');
  await checkNames(request, file, format);
  const stamp = stampOf(file);
  const outputs: [Side, Output][] = [];
  try {
    for (const side of SIDES) outputs.push([side, await outputTo(request[side], [file])]);
    const planner = new Planner(request.keepUnchecked ?? false);
    for await (const batch of allFindingsOf(scan, context)) {
      for (const finding of batch) {
        if (finding.status === 'unchecked' && finding.origin.row === undefined) throw refusal(finding.reason);
        planner.add(finding);
      }
      if (scan.failure !== undefined) {
        throw new Problem(`Nothing was exported, as the scan stopped early. ${scan.failure}`);
      }
    }
    if (planner.sides.length === 0) throw refusal('it has no rows');
    const sinks = outputs.map(([side, output]) => new Sink(side, output, /\.gz$/i.test(request[side])));
    for await (const piece of explained(format.split(planner, reading), refusal)) {
      signal.throwIfAborted();
      for (const sink of sinks) await sink.take(piece);
    }
    for (const sink of sinks) await sink.flush();
    for (const [, output] of outputs) await output.close();
    signal.throwIfAborted();
    if (stampOf(file) !== stamp) throw refusal('it changed meanwhile. Export it again');
    await Promise.all(outputs.map(([, output]) => output.finish()));
    return planner.describe(request);
  } finally {
    for (const [, output] of outputs) await output.discard();
  }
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
  const written = format.splitsInto ?? format.name;
  const places = new Set<string>();
  for (const path of SIDES.map((side) => request[side])) {
    const named = formatOfFile(path.replace(/\.gz$/i, ''));
    if (named && named.name !== written && (format.splitsInto !== undefined || named !== formatOfFile(file))) {
      throw new Problem(`Cannot write ${path}: the rows go out as ${written}, so give it that extension.`);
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
    private readonly side: Side,
    private readonly output: Output,
    private readonly isZipped: boolean,
  ) {}

  async take({ side, bytes }: Piece): Promise<void> {
    if (side !== this.side && side !== 'both') return;
    if (this.size > 4e6) await this.flush();
    this.pieces.push(bytes);
    this.size += bytes.length;
  }

  async flush(): Promise<void> {
    const bytes = Buffer.concat(this.pieces.splice(0));
    this.size = 0;
    await this.output.write(this.isZipped ? gzipSync(bytes) : bytes);
  }
}

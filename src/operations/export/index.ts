/** Splits a dataset into the rows that may be handed on and the rest. */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { leadOf } from '../../core/decision';
import { declared, describeFileError, itemAt, Problem } from '../../core/failure';
import { VERDICTS_FILE } from '../../core/review';
import { excerpt, listed, type Outcomes, plural } from '../../core/wording/phrases';
import { briefPath, isFolder } from '../../disk/paths';
import { formatOfFile } from '../../formats';
import { descriptionFrom } from '../../formats/arrow/saved-folder';
import { type Piece, type Plan, type Side, SIDES } from '../../formats/export-plan';
import type { ExportContext } from '../../formats/format';
import { bytesIn } from '../../formats/text/bytes';
import { labelsFileFor, neighboursOf } from '../../formats/text/neighbours';
import { describeRules } from '../../reports/audit/outline';
import { sheetOf } from '../../reports/changes';
import { EXPORT_MARK } from '../../scan/discovery';
import { FilePlan, Planner, type Planning } from '../../scan/export-plan';
import { contextFor, read } from '../../scan/input';
import type { Scan } from '../../scan/scan';
import type { Job } from '../../scan/workload';
import type { Context } from '../context';
import type { Found } from '../dataset';
import { allResultsOf } from '../scan';
import { checkFiles, Mirror, type Sides } from './destination';
import { Drafts, type Sink } from './drafts';

export interface ExportRequest extends Sides, Planning {
  /** The path of a sheet that lists each row that is corrected or quarantined. */
  readonly changes?: string;
}

/**
 * Exports a file to two files, or a folder to two folders. Gives what came of it, in words.
 * @param begin gives the pass over the dataset. It is called once the names have been found fit.
 */
export async function exportDataset(
  { chosen, sources }: Pick<Found, 'chosen' | 'sources'>,
  begin: () => Promise<Scan>,
  request: ExportRequest,
  context: Context,
): Promise<Outcomes> {
  const [source, input] = [itemAt(chosen.paths, 0), chosen.inputs[0]];
  if (!input) throw refusal(source, chosen.unreadable[0]?.reason ?? 'it holds no text to check');
  if (input.stream) throw refusal(input.file, 'it is read twice, so it must be a file');
  const mirror = isFolder(source) ? new Mirror(source, request) : undefined;
  if (!mirror && !input.format.split) {
    throw refusal(source, 'it is a document, and has no rows. Hand on a report of its scan');
  }
  if (!mirror) checkFiles(request, input);
  for (const paths of mirror ? chosen.inputs.map((own) => mirror.pathsOfRows(own)) : [request]) {
    for (const side of SIDES) sources.outputs.check(paths[side]);
  }

  const drafts = new Drafts(sources.outputs, mirror !== undefined);
  try {
    // A name that cannot be written shows now, and not after the hours of a scan.
    const sinks = mirror ? undefined : await openBoth(request, drafts);
    const sheet = request.changes === undefined ? undefined : await drafts.open(checkedSheet(request.changes));
    const scan = await begin();
    const planner = await planOf(scan, request, context);
    const writer = new Writer(scan, planner, drafts, context.signal);
    if (mirror) await writer.writeFolder(mirror);
    else await writer.writeRows(itemAt(scan.jobs, 0), request, sinks);
    await sheet?.take(Buffer.from(sheetOf(planner.changes, briefPath)));
    await sheet?.close();
    context.signal.throwIfAborted();
    scan.sources.checkUnchanged();
    await writer.finish();
    return [
      ...planner.describe(request),
      ...(sheet ? [['changes', `${plural(planner.changes.length, 'row')} in ${request.changes ?? ''}`] as const] : []),
      ...writer.remarks,
      ...describeRules(scan),
      ...scan.leftOut.lines.map((line) => ['left out', line] as const),
    ];
  } finally {
    await drafts.discard();
  }
}

function checkedSheet(path: string): string {
  const format = formatOfFile(path);
  if (format && format.name !== 'csv') {
    throw new Problem(`Cannot write ${path}: the changes go out as CSV, so give it that extension.`);
  }
  return path;
}

async function planOf(scan: Scan, planning: Planning, context: Context): Promise<Planner> {
  const planner = new Planner(planning);
  const files = new Set(scan.jobs.map(({ input }) => input.file));
  for await (const results of allResultsOf(scan, context)) {
    for (const result of results) {
      const lead = leadOf(result);
      const { file, member, row } = lead.origin;
      if (row !== undefined) planner.add(result);
      else if (lead.status === 'unchecked' && files.has(file)) {
        throw refusal(file, [member ?? [], lead.reason].flat().join(': '));
      }
    }
    if (scan.failure !== undefined) {
      throw new Problem(`Nothing was exported, as the scan stopped early. ${scan.failure}`);
    }
  }
  if (planner.plans.size === 0) throw refusal(itemAt(scan.discovery.paths, 0), 'it has no rows');
  planner.settleItems();
  return planner;
}

class Writer {
  readonly remarks: Outcomes = [];
  /** Where a file would be that goes whole to the other side. An earlier export may have put it there. */
  private readonly vacated: string[] = [];

  constructor(
    private readonly scan: Scan,
    private readonly planner: Planner,
    private readonly drafts: Drafts,
    private readonly signal: AbortSignal,
  ) {}

  async writeFolder(mirror: Mirror): Promise<void> {
    const { jobs, discovery } = this.scan;
    for (const job of jobs) {
      const { file, format } = job.input;
      const plan = this.planner.plans.get(file) ?? new FilePlan();
      const isWhole = !format.split || (format.isDocument && neighboursOf(file).isOneExample);
      if (plan.sides.length === 0) {
        for (const side of SIDES) await this.drafts.write(mirror.pathsOf(file)[side], bytesIn(file));
      } else if (isWhole) {
        await this.copy(file, mirror, this.planner.keepTogether(plan), [...plan.labels.values()][0]?.label);
      } else await this.writeRows(job, mirror.pathsOfRows(job.input));
    }
    for (const { origin, reason } of discovery.unreadable) {
      await this.copy(origin.file, mirror, 'quarantine');
      this.remarks.push(['unchecked', `${origin.file} is quarantined whole, since ${reason}`]);
    }
    const uncopied: string[] = [];
    for (const { file, isProse } of discovery.skipped) {
      const description = await descriptionFrom(file);
      if (description !== undefined) {
        for (const side of SIDES) await this.drafts.write(mirror.pathsOf(file)[side], [Buffer.from(description)]);
      } else if (!isProse && !isFolder(file) && basename(file) !== VERDICTS_FILE) uncopied.push(file);
    }
    if (uncopied.length > 0) this.remarks.push(['not copied', excerpt(listed(uncopied), 200)]);
    for (const folder of mirror.inner) await this.drafts.write(join(folder, EXPORT_MARK), []);

    const others = await mirror.othersThan([...this.drafts.paths, ...this.vacated]);
    if (others[0] !== undefined) {
      throw new Problem(
        `Nothing was exported, since ${plural(others.length, 'file')} such as ${others[0]} would pass for a part of it. Name empty folders, or remove ${others.length > 1 ? 'those' : 'that'}.`,
      );
    }
  }

  async writeRows({ input, options, listeners }: Job, paths: Sides, opened?: Record<Side, Sink>): Promise<void> {
    const plan: Plan = declared(this.planner.plans.get(input.file));
    const reading = contextFor(input, options, listeners);
    const context: ExportContext = {
      ...reading,
      bytes: () => bytesIn(input.file),
      reread: declared(reading.reread),
      entries: (hearing) => read(input, options, hearing),
    };
    const labelPaths = { kept: labelsFileFor(paths.kept), quarantine: labelsFileFor(paths.quarantine) };
    const rows = opened ?? (await openBoth(paths, this.drafts));
    let labels: Record<Side, Sink> | undefined;
    for await (const { side, bytes, isLabels } of explained(declared(input.format.split)(plan, context), input.file)) {
      this.signal.throwIfAborted();
      const sinks = isLabels ? (labels ??= await openBoth(labelPaths, this.drafts)) : rows;
      for (const own of SIDES) if (side === own || side === 'both') await sinks[own].take(bytes);
    }
    for (const sink of [rows, labels ?? []].flatMap((both) => Object.values<Sink>(both))) await sink.close();
    if (labels) this.remarks.push(['labels', `in ${listed([labelPaths.kept, labelPaths.quarantine])}`]);
  }

  async finish(): Promise<void> {
    await this.drafts.finish();
    for (const path of this.vacated) await rm(path, { force: true });
  }

  /** @param label a new one, where a file's folder is its class. */
  private async copy(file: string, mirror: Mirror, side: Side, label?: string): Promise<void> {
    this.signal.throwIfAborted();
    const paths = mirror.pathsOf(file);
    const path = label === undefined || side !== 'kept' ? paths[side] : mirror.pathsOf(inClassFolder(file, label)).kept;
    for (const other of [paths.kept, paths.quarantine].filter((own) => own !== path)) {
      this.scan.sources.outputs.check(other);
      this.vacated.push(other);
    }
    await this.drafts.write(path, explained(bytesIn(file), file));
  }
}

/** Where a file would stand if it had another class. One of its name may stand there already. */
function inClassFolder(file: string, label: string): string {
  const folder = join(dirname(file), '..', label);
  if (basename(folder) !== label || !isFolder(folder)) {
    throw refusal(file, `no folder beside its own is named "${label}", which is its corrected label`);
  }
  const path = join(folder, basename(file));
  return existsSync(path) ? join(folder, `${basename(dirname(file))}-${basename(file)}`) : path;
}

async function openBoth({ kept, quarantine }: Sides, drafts: Drafts): Promise<Record<Side, Sink>> {
  return { kept: await drafts.open(kept), quarantine: await drafts.open(quarantine) };
}

async function* explained<T extends Piece | Buffer>(pieces: AsyncIterable<T>, file: string): AsyncGenerator<T, void> {
  try {
    yield* pieces;
  } catch (error) {
    throw refusal(file, describeFileError(error));
  }
}

function refusal(path: string, cause: string): Problem {
  return new Problem(`Cannot export ${path}: ${cause}.`);
}

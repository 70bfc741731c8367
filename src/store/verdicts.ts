import { basename, dirname, resolve } from 'node:path';
import { group } from 'd3-array';
import PQueue from 'p-queue';
import { classKeyOf } from '../core/classes';
import { Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Anchor, Review, Verdict } from '../core/review';
import type { Trace } from './lineage';
import { recordsOn, recordsOnPart, reviewFrom, Reviews } from './reviews';
import { dismissed, type Draw, type Recorded, recorded, type Records, VerdictFile } from './verdict-file';

export interface Target extends Anchor, Trace {
  readonly file: string;
  /** The ids of the rules that the person sees. */
  readonly rules?: readonly string[];
  /** Where one of those is about a test set: the paths of the dataset's. */
  readonly testSets?: readonly string[];
  /** Whether some of those rules are not about the label, so that "fine" may mean them, and leaves a correction alone. */
  readonly hasOtherRules?: boolean;
  /** The label that it is to have. Its verdict then follows from that. */
  readonly correction?: string;
}

/** What is left out stays as it is. A null verdict and an empty note are taken back. */
export interface Change {
  readonly verdict?: Verdict | null;
  readonly note?: string;
  /** The seed of the spot check in which it is made. */
  readonly draw?: number;
}

/** What a change did to the records of one key. */
interface Edit {
  readonly target: Target;
  /** The target's, or that of its part or of a lapsed verdict. */
  readonly key: string;
  readonly removed: readonly Recorded[];
  readonly added: readonly Recorded[];
}

/** Reads, gives and undoes verdicts, each in the file beside its data. */
export class Verdicts {
  private readonly files = new Map<string, VerdictFile>();
  private readonly history: Edit[][] = [];
  /** So that an undo never overtakes what it undoes. */
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(private readonly observer: Observer) {}

  recordsFor(dataFile: string): Records {
    return this.beside(dataFile).records;
  }

  reviewsIn(dataFile: string): Reviews {
    return new Reviews(dataFile, this.recordsFor(dataFile));
  }

  /** Those that are kept beside any of these files. */
  drawsFor(dataFiles: readonly string[]): Draw[] {
    return [...new Set(dataFiles.map((file) => this.beside(file)))].flatMap(({ draws }) => draws);
  }

  saveDraw(dataFile: string, draw: Draw): Promise<void> {
    return this.queue.add(() => this.beside(dataFile).saveDraw(draw));
  }

  /** One undo takes back all of it. */
  give(targets: readonly Target[], change: Change): Promise<void> {
    return this.edit(targets, (records, target) => [
      ...dismissalIn(records, target),
      ...editsFor(records, target, change),
    ]);
  }

  /** @param lapsed by their data file. */
  dismiss(lapsed: Iterable<readonly [file: string, records: readonly Recorded[]]>): Promise<void> {
    const targets = [...lapsed].flatMap(([file, own]) =>
      own.map((record): Target => ({ ...record, file, replaces: record })),
    );
    return this.edit(targets, dismissalIn);
  }

  /** Gives the examples that it restored. One that was judged again since, in another window, is left alone. */
  undo(): Promise<Target[]> {
    return this.queue.add(async () => {
      const step = this.history.at(-1);
      if (!step) throw new Problem('There is nothing to undo.');
      for (const [file, edits] of group(step.toReversed(), ({ target }) => this.beside(target.file))) {
        await file.change((records) => {
          for (const edit of edits) {
            if (linesOf(presentOf(edit, records)) === linesOf(edit.added)) {
              apply(records, { ...edit, removed: edit.added, added: edit.removed });
            }
          }
        });
      }
      this.history.pop();
      return [...new Set(step.map(({ target }) => target))];
    });
  }

  /** Copies a file's verdicts to the folder that it has moved to. The old folder keeps them, since its other files may hold the same texts. */
  async followMove(from: string, to: string): Promise<void> {
    const [source, target] = [this.beside(from), this.beside(to)];
    const own = [...source.records.values()].flat().filter(({ file }) => file === basename(from));
    if (source === target) return;
    for (const draw of source.draws.filter(({ file }) => file === basename(from))) await target.saveDraw(draw);
    if (own.length === 0) return;
    await target.change((records) => {
      const fresh = own.filter((record) => recordsOn(record, record.file, records).length === 0);
      for (const record of fresh) apply(records, { target: record, key: record.key, removed: [], added: [record] });
    });
  }

  private edit(targets: readonly Target[], editsOf: (records: Records, target: Target) => Edit[]): Promise<void> {
    return this.queue.add(async () => {
      const step: Edit[][] = [];
      try {
        for (const [file, inFolder] of group(targets, (target) => this.beside(target.file))) {
          step.push(
            await file.change((records) =>
              inFolder.flatMap((target) => editsOf(records, target).map((edit) => apply(records, edit))),
            ),
          );
        }
      } finally {
        if (step.length > 0) this.history.push(step.flat());
      }
    });
  }

  private beside(dataFile: string): VerdictFile {
    const folder = dirname(resolve(dataFile));
    const file = this.files.get(folder) ?? new VerdictFile(folder, this.observer);
    this.files.set(folder, file);
    return file;
  }
}

function dismissalIn(records: Records, target: Target): Edit[] {
  const { key = '', line } = target.replaces ?? {};
  const removed = records.get(key)?.filter((record) => record.line === line) ?? [];
  return removed.length > 0 ? [{ target, key, removed, added: removed.map(dismissed) }] : [];
}

/** What stands now in the place of the records that an edit added. */
function presentOf({ target, key, added }: Edit, records: Records): Recorded[] {
  const [first] = added;
  if (first?.dismissed) return records.get(key)?.filter(({ line }) => line === first.line) ?? [];
  return (key === target.key ? recordsOn : recordsOnPart)(target, target.file, records);
}

function linesOf(records: readonly Recorded[]): string {
  return records
    .map(({ line }) => line)
    .sort()
    .join();
}

/** A correction leaves a graver verdict standing, and a verdict on something else leaves a correction. */
function outcomeOf(before: Review, target: Target, { verdict }: Change): Pick<Review, 'verdict' | 'correction'> {
  const isRespelling = (label: string | undefined): boolean =>
    label !== undefined && target.label !== undefined && classKeyOf(label) === classKeyOf(target.label);
  const { correction } = target;
  if (correction !== undefined) {
    const stands =
      before.verdict === 'attack' || before.verdict === 'drop' || (before.verdict === 'fine' && target.hasOtherRules);
    return { verdict: stands ? before.verdict : isRespelling(correction) ? 'fine' : 'mislabelled', correction };
  }
  if (verdict === undefined) return before;
  const isAboutLabel = (verdict === 'fine' || verdict === 'unsure') && !target.hasOtherRules;
  const isTakenBack = isRespelling(before.correction) ? verdict === 'mislabelled' : isAboutLabel;
  return { verdict: verdict ?? undefined, correction: verdict === null || isTakenBack ? undefined : before.correction };
}

function editsFor(records: Records, target: Target, change: Change): Edit[] {
  const { key, partKey, file } = target;
  const removed = recordsOn(target, file, records);
  const before: Review = reviewFrom(removed) ?? {};
  const note = (change.note ?? before.note)?.trim() ?? '';
  const { verdict: given, correction } = outcomeOf(before, target, change);
  // A note alone must not settle a conflict, and a second "fine" or a correction takes nothing from the first.
  const isNoteOnly = change.verdict === undefined && target.correction === undefined;
  const verdicts = isNoteOnly ? (before.conflict ?? [before.verdict]) : [given];
  const addsTo =
    given === before.verdict
      ? given === 'fine' || target.correction !== undefined
      : correction !== undefined && correction === before.correction;
  const earlier = isNoteOnly || addsTo ? removed : [];
  const draws = [
    ...new Set([...(before.draws ?? []), ...(change.draw === undefined || isNoteOnly ? [] : [change.draw])]),
  ];
  const rules = new Set([...(reviewFrom(earlier)?.rules ?? []), ...((isNoteOnly ? [] : target.rules) ?? [])]);
  const besideIt = target.testSets?.filter((path) => dirname(resolve(path)) === dirname(resolve(file)));
  const testSets =
    (isNoteOnly ? undefined : besideIt?.map((path) => basename(path))) ??
    earlier.find((record) => record.testSets)?.testSets;
  const place = { ...target, file: basename(file), at: new Date().toISOString().replace(/\.\d+/, '') };
  const added = verdicts
    .filter((verdict) => verdict !== undefined || note !== '')
    .map((verdict) =>
      recorded({
        ...place,
        verdict,
        rules: verdict ? [...rules] : [],
        testSets: verdict && testSets,
        correction: verdict && correction,
        draws: verdict && draws.length > 0 ? draws : undefined,
        ...(note && { note }),
      }),
    );

  // What was said of a part by itself would come to light again once the example's verdict was gone.
  const onPart = change.verdict === null ? recordsOnPart(target, file, records) : [];
  const edits: Edit[] = [{ target, key, removed, added }];
  if (partKey !== undefined && onPart.some(({ verdict }) => verdict)) {
    const notes = onPart.flatMap((record) => (record.note ? recorded({ ...record, verdict: undefined }) : []));
    edits.push({ target, key: partKey, removed: onPart, added: notes });
  }
  return edits;
}

function apply(records: Map<string, readonly Recorded[]>, edit: Edit): Edit {
  const { key, removed, added } = edit;
  const others = records.get(key)?.filter(({ line }) => !removed.some((gone) => gone.line === line)) ?? [];
  if (others.length + added.length > 0) records.set(key, [...others, ...added]);
  else records.delete(key);
  return edit;
}

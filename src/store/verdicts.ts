import { basename, dirname, resolve } from 'node:path';
import { group } from 'd3-array';
import PQueue from 'p-queue';
import { Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Anchor, Review, Verdict } from '../core/review';
import { holdsFor, reviewFrom, Reviews } from './reviews';
import { type Recorded, recorded, type Records, VerdictFile } from './verdict-file';

export interface Target extends Anchor {
  readonly file: string;
}

/** What is left out stays as it is. A null verdict and an empty note are taken back. */
export interface Change {
  readonly verdict?: Verdict | null;
  readonly note?: string;
}

/** What a change did to the records of one key. */
interface Edit {
  readonly target: Target;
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

  /** One undo takes back all of it. */
  give(targets: readonly Target[], change: Change): Promise<void> {
    return this.queue.add(async () => {
      const step: Edit[][] = [];
      try {
        for (const [file, inFolder] of group(targets, (target) => this.beside(target.file))) {
          step.push(
            await file.change((records) => inFolder.map((target) => apply(records, editFor(records, target, change)))),
          );
        }
      } finally {
        if (step.length > 0) this.history.push(step.flat());
      }
    });
  }

  /** Gives the passages that it restored. One that was judged again since, in another window, is left alone. */
  undo(): Promise<Target[]> {
    return this.queue.add(async () => {
      const step = this.history.at(-1);
      if (!step) throw new Problem('There is nothing to undo.');
      for (const [file, edits] of group(step.toReversed(), ({ target }) => this.beside(target.file))) {
        await file.change((records) => {
          for (const { target, added, removed } of edits) {
            const linesOf = (some: readonly Recorded[]): string =>
              some
                .map(({ line }) => line)
                .sort()
                .join();
            if (linesOf(holding(records, target)) === linesOf(added)) {
              apply(records, { target, removed: added, added: removed });
            }
          }
        });
      }
      this.history.pop();
      return step.map(({ target }) => target);
    });
  }

  /** Copies a file's verdicts to the folder that it has moved to. The old folder keeps them, since its other files may hold the same texts. */
  async followMove(from: string, to: string): Promise<void> {
    const [source, target] = [this.beside(from), this.beside(to)];
    const own = [...source.records.values()].flat().filter(({ file }) => file === basename(from));
    if (source === target || own.length === 0) return;
    await target.change((records) => {
      const fresh = own.filter((record) => holding(records, record).length === 0);
      for (const record of fresh) apply(records, { target: record, removed: [], added: [record] });
    });
  }

  private beside(dataFile: string): VerdictFile {
    const folder = dirname(resolve(dataFile));
    const file = this.files.get(folder) ?? new VerdictFile(folder, this.observer);
    this.files.set(folder, file);
    return file;
  }
}

function holding(records: Records, target: Target): Recorded[] {
  return records.get(target.key)?.filter((record) => holdsFor(target, record)) ?? [];
}

function editFor(records: Records, target: Target, change: Change): Edit {
  const removed = holding(records, target);
  const before: Review = reviewFrom(removed) ?? {};
  const note = (change.note ?? before.note)?.trim() ?? '';
  // A note alone must not settle a conflict.
  const verdicts = change.verdict === undefined ? (before.conflict ?? [before.verdict]) : [change.verdict ?? undefined];
  const place = { ...target, file: basename(target.file), at: new Date().toISOString().replace(/\.\d+/, '') };
  const added = verdicts
    .filter((verdict) => verdict !== undefined || note !== '')
    .map((verdict) => recorded({ ...place, verdict, ...(note && { note }) }));
  return { target, removed, added };
}

function apply(records: Map<string, readonly Recorded[]>, edit: Edit): Edit {
  const { target, removed, added } = edit;
  const others = records.get(target.key)?.filter(({ line }) => !removed.some((gone) => gone.line === line)) ?? [];
  if (others.length + added.length > 0) records.set(target.key, [...others, ...added]);
  else records.delete(target.key);
  return edit;
}

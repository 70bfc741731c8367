/** Which recorded verdict belongs to which example. */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { group, sort } from 'd3-array';
import { classesOfSet, labelOfSet } from '../core/classes';
import type { Passage } from '../core/passage';
import { sidesOf } from '../core/query';
import { type Anchor, type Review, UNCHECKED } from '../core/review';
import { plainLabel } from '../core/scoring/labels';
import { isHeldOut, splitNamedBy } from '../core/splits';
import { taskOf } from '../core/tasks';
import type { Recorded, Records } from './verdict-file';

/**
 * What a verdict of version 1 answers, as it names no rule: all that a scan can say of the one text that was judged.
 * Whatever else an audit finds, the person may never have seen.
 */
const RULES_OF_VERSION_1 = ['characters', 'substitution', 'label', UNCHECKED];

/** A verdict that answers it is on all the parts that a row had, even if that was only one. */
const RULE_OF_MISSING_PARTS = 'malformed';

/** A hash of one text, and of its pair. */
export function textKeyOf(passage: Passage): string {
  return hash('sha256', JSON.stringify([passage.text, ...(passage.pair ? sidesOf(passage) : [])])).slice(0, 32);
}

export function exampleKeyOf(passage: Passage): string {
  return passage.example?.key ?? textKeyOf(passage);
}

export function anchorOf(passage: Passage): Anchor {
  const { label, labelNumber, split, row, field, id, votes, part = 'text' } = passage.origin;
  const { example, mentions = votes && [...new Set(votes.map((vote) => vote.label))].sort() } = passage;
  return {
    key: exampleKeyOf(passage),
    ...(example && { partKey: textKeyOf(passage) }),
    ...(example && taskOf(passage).shared.includes(part) && { isShared: true }),
    label,
    ...(labelNumber !== undefined && { labelNumber }),
    ...(mentions && { mentions }),
    ...(split && { split }),
    row,
    field,
    id,
  };
}

/** The verdicts on an example under its label, wherever that stands in the folder, but for the far side of a leak. */
export function recordsOn(anchor: Anchor, file: string, records: Records): Recorded[] {
  const holding = records.get(anchor.key)?.filter((record) => holdsFor(anchor, file, record)) ?? [];
  const onLeak = holding.filter(({ testSets }) => testSets);
  return onLeak.length > 0 ? onLeak : holding;
}

/** The verdicts that were given on this part when it was read by itself, as every text was under version 1. */
export function recordsOnPart(anchor: Anchor, file: string, records: Records): Recorded[] {
  const reaches = (record: Recorded): boolean =>
    (record.file === basename(file) &&
      placeKey(record) === placeKey(anchor) &&
      !record.rules?.includes(RULE_OF_MISSING_PARTS)) ||
    (record.rules === undefined && (!anchor.isShared || record.verdict === 'fine'));
  const { partKey } = anchor;
  return partKey === undefined ? [] : recordsOn({ ...anchor, key: partKey }, file, records).filter(reaches);
}

/** The verdicts that corrected an example to this label. They hold for the corrected copy, whose label is fine. */
function carriedTo(anchor: Anchor, file: string, records: Records): Recorded[] {
  const isCarried = (record: Recorded): boolean =>
    record.correction !== undefined && holdsFor(anchor, file, { ...record, label: record.correction });
  return records.get(anchor.key)?.filter(isCarried) ?? [];
}

function holdsFor(anchor: Anchor, file: string, record: Recorded): boolean {
  return hasLabelOf(record, anchor) && !isInTestSetOf(record, anchor, basename(file));
}

function hasLabelOf(record: Recorded, { label, labelNumber, mentions = [] }: Anchor): boolean {
  if (label === undefined || record.label === undefined) return true;
  if (label === record.label) return true;
  const plain = (text: string): string[] => classesOfSet(text).map(plainLabel);
  const given = plain(record.label);
  if ([label, labelNumber ?? []].flat().some((own) => labelOfSet(plain(own)) === labelOfSet(given))) return true;
  // Version 1 was written by a reader that took another of a tool's answers for the label.
  return record.rules === undefined && given.every((name) => mentions.flatMap(plain).includes(name));
}

/** Of a verdict that names no rule, it is not known that it was not about a leak. */
function isInTestSetOf(record: Recorded, anchor: Anchor, name: string): boolean {
  if (record.rules !== undefined && record.testSets === undefined) return false;
  if (name !== record.file && record.testSets?.includes(name)) return true;
  const split = anchor.split ?? splitNamedBy(name);
  const isElsewhere =
    name !== record.file || (record.rules ? record.split !== anchor.split : record.row !== anchor.row);
  return isHeldOut(split) && isElsewhere && split !== (record.split ?? splitNamedBy(record.file));
}

export function reviewFrom(records: readonly Recorded[]): Review | undefined {
  if (records.length === 0) return undefined;
  const judged = records.filter(({ verdict }) => verdict);
  const verdicts = [...new Set(records.flatMap(({ verdict }) => verdict ?? []))];
  const rules = [...new Set(judged.flatMap((record) => record.rules ?? RULES_OF_VERSION_1))];
  const note = [...new Set(records.flatMap((record) => record.note ?? []))].join(' / ');
  const corrections = new Set(judged.map(({ correction }) => correction));
  const [correction] = corrections.size === 1 && verdicts.length === 1 ? corrections : [];
  // Where the sides of a merge give different labels, it is only known that the row's is in doubt.
  if (corrections.size > 1 && !verdicts.includes('mislabelled')) verdicts.push('mislabelled');
  const draws = [...new Set(judged.flatMap((record) => record.draws ?? []))];
  return {
    ...(verdicts.length > 1 ? { verdict: 'unsure', conflict: verdicts } : { verdict: verdicts[0] }),
    ...(correction !== undefined && { correction }),
    ...(draws.length > 0 && { draws }),
    ...(judged.length > 0 && { rules }),
    ...(note && { note }),
  };
}

/** The reviews of one data file, for one pass over its passages. */
export class Reviews {
  private readonly used = new Set<Recorded>();
  /** By the id of a row that has a review, its key. */
  private readonly reviewedIds = new Map<string | undefined, string>();

  constructor(
    private readonly file: string,
    private records: Records,
  ) {}

  get isEmpty(): boolean {
    return this.records.size === 0;
  }

  of(anchor: Anchor): Review | undefined {
    const own = recordsOn(anchor, this.file, this.records);
    const onPart = recordsOnPart(anchor, this.file, this.records);
    if (own.length + onPart.length === 0) return this.carriedOver(anchor);
    for (const record of [...own, ...onPart]) this.used.add(record);
    this.reviewedIds.set(anchor.id, anchor.key);
    const review = reviewFrom(own.some(({ verdict }) => verdict) ? own : [...own, ...onPart]);
    // A row without a label, once corrected, has that label in the copy.
    const isCopy = review?.correction === anchor.label && own.some(({ label }) => label !== anchor.label);
    return review?.correction !== undefined && isCopy ? carried(review) : review;
  }

  /** Goes by other records from now on. Gives the keys whose records differ, whose passages `of` must see again. */
  follow(records: Records): Set<string> {
    const changed = new Set<string>();
    for (const [key, own] of records) if (this.records.get(key) !== own) changed.add(key);
    for (const key of this.records.keys()) if (!records.has(key)) changed.add(key);
    for (const key of changed) for (const record of this.records.get(key) ?? []) this.used.delete(record);
    for (const [id, key] of this.reviewedIds) if (changed.has(key)) this.reviewedIds.delete(id);
    this.records = records;
    return changed;
  }

  private carriedOver(anchor: Anchor): Review | undefined {
    const records = carriedTo(anchor, this.file, this.records);
    for (const record of records) this.used.add(record);
    const review = reviewFrom(records);
    return review && carried(review);
  }

  /**
   * Once `of` has seen every passage: the verdicts whose text or label has changed or gone, the latest of each row. They
   * count until they are dismissed, or their row is judged again.
   */
  lapsed(): Recorded[] {
    const formerNames = [...new Set(Array.from(this.used, ({ file }) => file))].filter(
      (name) => !existsSync(join(dirname(this.file), name)),
    );
    const [names, unused] = [new Set([basename(this.file), ...formerNames]), [] as Recorded[]];
    for (const own of this.records.values()) {
      for (const record of own) if (!this.used.has(record) && names.has(record.file)) unused.push(record);
    }
    const usedByRow = group(unused.some(({ near }) => !near) ? this.used : [], ({ row }) => row);
    const isAnswered = ({ id, key, near, row, at }: Recorded): boolean => {
      if (id !== undefined) return this.reviewedIds.has(id);
      // One of version 1 knows its row only by its number.
      const atItsPlace = near ? [] : (usedByRow.get(row) ?? []);
      return (
        atItsPlace.some((later) => later.at > at) || (this.records.get(key) ?? []).some((other) => this.used.has(other))
      );
    };
    const latestLast = sort(
      unused,
      ({ at }) => at,
      ({ dismissed = false }) => dismissed,
    );
    const byRow = new Map(
      latestLast.map((record) => [record.id === undefined ? record.key : placeKey(record), record]),
    );
    return [...byRow.values()].filter((record) => !record.dismissed && !isAnswered(record));
  }
}

function carried({ verdict, rules, note }: Review): Review {
  return { verdict: verdict === 'mislabelled' ? 'fine' : verdict, rules, ...(note && { note }), isCarried: true };
}

/** A row is known by its id, or else by its number. */
function placeKey({ id, row, field }: Anchor): string {
  return JSON.stringify([id ?? row, field]);
}

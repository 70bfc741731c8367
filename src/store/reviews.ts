/** Which recorded verdict belongs to which example. */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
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

/** A hash of one text, and of its pair. */
export function textKeyOf(passage: Passage): string {
  return hash('sha256', JSON.stringify([passage.text, ...(passage.pair ? sidesOf(passage) : [])])).slice(0, 32);
}

export function anchorOf(passage: Passage): Anchor {
  const { label, labelNumber, split, row, field, id, part = 'text' } = passage.origin;
  const { example } = passage;
  return {
    key: example?.key ?? textKeyOf(passage),
    ...(example && { partKey: textKeyOf(passage) }),
    ...(example && taskOf(passage).shared.includes(part) && { isShared: true }),
    label,
    ...(labelNumber !== undefined && { labelNumber }),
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
    (record.file === basename(file) && placeKey(record) === placeKey(anchor)) ||
    (record.rules === undefined && (!anchor.isShared || record.verdict === 'fine'));
  const { partKey } = anchor;
  return partKey === undefined ? [] : recordsOn({ ...anchor, key: partKey }, file, records).filter(reaches);
}

function holdsFor(anchor: Anchor, file: string, record: Recorded): boolean {
  const { label, labelNumber } = anchor;
  const spellings = [label ?? [], labelNumber ?? []].flat().map(plainLabel);
  const hasLabel = label === undefined || record.label === undefined || spellings.includes(plainLabel(record.label));
  return hasLabel && !isInTestSetOf(record, anchor, basename(file));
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
  return {
    ...(verdicts.length > 1 ? { verdict: 'unsure', conflict: verdicts } : { verdict: verdicts[0] }),
    ...(judged.length > 0 && { rules }),
    ...(note && { note }),
  };
}

/** The reviews of one data file, for one pass over its passages. */
export class Reviews {
  private readonly used = new Set<Recorded>();
  private readonly reviewedPlaces = new Set<string>();

  constructor(
    private readonly file: string,
    private readonly records: Records,
  ) {}

  get isEmpty(): boolean {
    return this.records.size === 0;
  }

  of(anchor: Anchor): Review | undefined {
    const own = recordsOn(anchor, this.file, this.records);
    const onPart = recordsOnPart(anchor, this.file, this.records);
    if (own.length + onPart.length === 0) return undefined;
    for (const record of [...own, ...onPart]) this.used.add(record);
    this.reviewedPlaces.add(placeKey(anchor));
    return reviewFrom(own.some(({ verdict }) => verdict) ? own : [...own, ...onPart]);
  }

  /**
   * Once `of` has seen every passage: the verdicts whose text or label has changed or gone, by `placeKey`. They count
   * until the row at that place is judged again.
   */
  lapsed(): Map<string, Recorded> {
    const formerNames = [...new Set(Array.from(this.used, ({ file }) => file))].filter(
      (name) => !existsSync(join(dirname(this.file), name)),
    );
    const names = new Set([basename(this.file), ...formerNames]);
    const unused = [...this.records.values()]
      .flat()
      .filter((record) => names.has(record.file) && !this.used.has(record));
    const latestLast = unused.sort((a, b) => a.at.localeCompare(b.at));
    return new Map(
      latestLast
        .map((record) => [placeKey(record), record] as const)
        .filter(([place]) => !this.reviewedPlaces.has(place)),
    );
  }
}

/** A row is known by its id, or else by its number. */
export function placeKey({ id, row, field }: Anchor): string {
  return JSON.stringify([id ?? row, field]);
}

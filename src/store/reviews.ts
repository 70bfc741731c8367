/** Which recorded verdict belongs to which passage. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Passage } from '../core/passage';
import { sidesOf } from '../core/query';
import type { Anchor, Review } from '../core/review';
import { plainLabel } from '../core/scoring/labels';
import type { Recorded, Records } from './verdict-file';

export function anchorOf(passage: Passage): Anchor {
  const { label, labelNumber, row, field, id } = passage.origin;
  const content = JSON.stringify([passage.text, ...(passage.pair ? sidesOf(passage) : [])]);
  return {
    key: createHash('sha256').update(content).digest('hex').slice(0, 32),
    label,
    ...(labelNumber !== undefined && { labelNumber }),
    row,
    field,
    id,
  };
}

/** A verdict is on a text under its label, wherever that stands, and whether that was given by its name or its number. */
export function holdsFor({ label, labelNumber }: Anchor, record: Recorded): boolean {
  const spellings = [label ?? [], labelNumber ?? []].flat().map(plainLabel);
  return label === undefined || record.label === undefined || spellings.includes(plainLabel(record.label));
}

export function reviewFrom(records: readonly Recorded[]): Review | undefined {
  const verdicts = [...new Set(records.flatMap(({ verdict }) => verdict ?? []))];
  const note = [...new Set(records.flatMap((record) => record.note ?? []))].join(' / ');
  if (records.length === 0) return undefined;
  return {
    ...(verdicts.length > 1 ? { verdict: 'unsure', conflict: verdicts } : { verdict: verdicts[0] }),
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
    const holding = this.records.get(anchor.key)?.filter((record) => holdsFor(anchor, record));
    if (!holding?.length) return undefined;
    for (const record of holding) this.used.add(record);
    this.reviewedPlaces.add(placeKey(anchor));
    return reviewFrom(holding);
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

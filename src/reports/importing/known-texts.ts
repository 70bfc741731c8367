import { hash } from 'node:crypto';
import { concealedQuery } from '../../checks/sensitive/concealing';
import { keyOf, type Query } from '../../core/query';

/** The texts of a dataset, known again in a report, which conceals their sensitive values. */
export class KnownTexts {
  private readonly digests = new Set<string>();
  /** By the digest of a concealed text, those that it may stand for. Two are enough to know that it is unclear. */
  private readonly originals = new Map<string, Query[]>();

  /** How many different ones there are for a detector to read. */
  size = 0;

  add({ text, pair, isMarkup }: Query): void {
    const query = { text, pair };
    if (this.digests.has(digestOf(query))) return;
    if (!isMarkup) this.size++;
    this.digests.add(digestOf(query));
    const shown = concealedQuery(query);
    if (shown === query) return;
    const digest = digestOf(shown);
    this.originals.set(digest, [...(this.originals.get(digest) ?? []), query].slice(0, 2));
  }

  /** None if the dataset does not hold it, and several if they differ only in what is concealed. */
  meantBy(reported: Query): readonly Query[] {
    const digest = digestOf(reported);
    return this.digests.has(digest) ? [reported] : (this.originals.get(digest) ?? []);
  }
}

export function digestOf(query: Query): string {
  return hash('sha256', keyOf(query), 'buffer').toString('latin1', 0, 12);
}

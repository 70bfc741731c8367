import { LRUCache } from 'lru-cache';
import { mergeOverlaps } from '../../core/span';
import type { SensitiveValue } from './kinds';
import { addressesIn } from './mail';
import { numbersIn } from './numbers';
import { secretsIn } from './secrets';

/** A text that has some is asked about several times in a row: by its rule, and by whatever quotes it. */
const recent = new LRUCache<string, readonly SensitiveValue[]>({ max: 8 });

/** In text order. Where two overlap, the first names them. */
export function sensitiveIn(text: string): readonly SensitiveValue[] {
  return recent.get(text) ?? search(text);
}

function search(text: string): SensitiveValue[] {
  const found = [...secretsIn(text), ...addressesIn(text), ...numbersIn(text)];
  const values = mergeOverlaps(
    found.sort((a, b) => a.start - b.start),
    (first) => first,
  );
  if (values.length > 0) recent.set(text, values);
  return values;
}

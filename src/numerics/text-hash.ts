import { createHash } from 'node:crypto';
import { type Query, sidesOf, startOf } from '../core/query';

/** 48 bits. */
export function hashOfText(text: string): number {
  return createHash('sha256').update(text).digest().readUIntLE(0, 6);
}

/** Equal for a row's text and for all that is made of it, and for copies that differ only in case or spacing. */
export function hashOfSource(query: Query): number {
  const sides = sidesOf({ ...query, text: query.source ?? query.text });
  const plain = sides.map((side = '') => startOf(side).toLowerCase().replace(/\s+/g, ''));
  return createHash('sha256').update(JSON.stringify(plain)).digest().readUInt32LE();
}

/** Lays two texts side by side, word by word. */
import { bisector, pairs } from 'd3-array';
import { diffArrays } from 'diff';
import { itemAt } from '../../../core/failure';
import { hashOfRun } from '../../../numerics/minhash';

/** Where two texts differ: the positions of some words of the own one, and of those that the other has in their place. */
export interface Change {
  readonly own: readonly number[];
  readonly other: readonly number[];
}

export interface Alignment {
  /** The positions of the own text's words that the other has too. */
  readonly common: number[];
  readonly changes: Change[];
}

/** A diff takes time by the square of its edits, so texts that may need more are first cut at their anchors. */
const MOST_EDITS = 400;
/** An anchor is a run of so many words that each text has once. */
const ANCHOR = 5;

type Place = readonly [own: number, other: number];

/** By word, the places that it has in one block of a text, as bits. It is all zero between two calls. */
let placesOf = new Int32Array(1024);
const BLOCK = 30;

/**
 * As many as `align` finds in common, or 0 if they are fewer than that. For all but long texts it needs no alignment,
 * and takes 30 words at a step (Crochemore et al. 2001).
 */
export function countInCommon(own: Int32Array, other: Int32Array, fewestCommon: number): number {
  if (Math.min(own.length, other.length) < fewestCommon) return 0;
  if (own.length + other.length - 2 * fewestCommon > MOST_EDITS) {
    return align(own, other, fewestCommon)?.common.length ?? 0;
  }
  const carries = own.length > BLOCK ? new Uint8Array(other.length) : undefined;
  const all = 2 ** BLOCK - 1;
  let common = 0;
  for (let start = 0; start < own.length; start += BLOCK) {
    const end = Math.min(own.length, start + BLOCK);
    for (let at = start; at < end; at++) {
      const word = own[at] ?? 0;
      if (word >= placesOf.length) placesOf = Int32Array.from({ length: 2 * word }, (_, known) => placesOf[known] ?? 0);
      placesOf[word] = (placesOf[word] ?? 0) | (1 << (at - start));
    }
    let unmatched = all;
    for (let at = 0; at < other.length; at++) {
      const matches = unmatched & (placesOf[other[at] ?? 0] ?? 0);
      const total = unmatched + matches + (carries?.[at] ?? 0);
      if (carries) carries[at] = total >>> BLOCK;
      unmatched = (total | (unmatched - matches)) & all;
    }
    for (let matched = unmatched ^ all; matched > 0; matched &= matched - 1) common++;
    for (let at = start; at < end; at++) placesOf[own[at] ?? 0] = 0;
  }
  return common >= fewestCommon ? common : 0;
}

/** Undefined if they have fewer words in common than that. */
export function align(own: Int32Array, other: Int32Array, fewestCommon: number): Alignment | undefined {
  const mostEdits = Math.floor(own.length + other.length - 2 * fewestCommon);
  if (mostEdits < 0) return undefined;
  const alignment: Alignment = { common: [], changes: [] };
  const cuts = mostEdits > MOST_EDITS ? anchorsOf(own, other) : [];
  // A few anchors are chance, and each gap between them would cost the longest of diffs.
  const places: Place[] = [[0, 0], ...(cuts.length > fewestCommon / 20 ? cuts : []), [own.length, other.length]];
  for (const [from, to] of pairs(places)) {
    const [a, b] = [listOf(own, from[0], to[0]), listOf(other, from[1], to[1])];
    const pieces = diffArrays(a, b, { maxEditLength: Math.min(MOST_EDITS, mostEdits) });
    if (!pieces && places.length === 2) return undefined;
    const unlike = [
      { value: a, removed: true, added: false },
      { value: b, removed: false, added: true },
    ];
    extend(alignment, pieces ?? unlike, from);
  }
  return alignment.common.length >= fewestCommon ? alignment : undefined;
}

function extend(
  { common, changes }: Alignment,
  pieces: readonly { value: readonly number[]; added: boolean; removed: boolean }[],
  [own, other]: Place,
): void {
  const at = { own, other };
  let change: Record<keyof Change, number[]> | undefined;
  for (const { added, removed, value } of pieces) {
    if (added || removed) {
      if (!change) changes.push((change = { own: [], other: [] }));
      const side = added ? 'other' : 'own';
      for (let left = value.length; left > 0; left--) change[side].push(at[side]++);
    } else {
      change = undefined;
      for (let left = value.length; left > 0; left--) common.push(at.own++);
      at.other += value.length;
    }
  }
}

/** The most anchors that stand in the same order in both, as in Cohen's patience diff. */
function anchorsOf(own: Int32Array, other: Int32Array): Place[] {
  interface Link {
    readonly place: Place;
    readonly before: Link | undefined;
  }
  const inOther = singleRunsIn(other);
  const byOther = bisector(({ place }: Link) => place[1]);
  const piles: Link[] = [];
  for (const [run, start] of singleRunsIn(own)) {
    const otherStart = inOther.get(run) ?? -1;
    if (start < 0 || otherStart < 0) continue;
    const pile = byOther.left(piles, otherStart);
    piles[pile] = { place: [start, otherStart], before: piles[pile - 1] };
  }
  const places: Place[] = [];
  for (let link = piles.at(-1); link; link = link.before) places.push(link.place);
  return places.reverse();
}

/** Where each run begins, or -1 if there are several. */
function singleRunsIn(words: Int32Array): Map<number, number> {
  const starts = new Map<number, number>();
  for (let start = 0; start + ANCHOR <= words.length; start++) {
    const run = hashOfRun(words, start, ANCHOR) >>> 2;
    starts.set(run, starts.has(run) ? -1 : start);
  }
  return starts;
}

/** Spreading a typed array takes several times as long. */
function listOf(words: Int32Array, start: number, end: number): number[] {
  const list: number[] = [];
  for (let position = start; position < end; position++) list.push(itemAt(words, position));
  return list;
}

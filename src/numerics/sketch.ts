/**
 * A few bytes by which a text is known again after it was reworded. It is a one-permutation MinHash of the runs of four
 * characters, with one byte kept of each bin. Sketches are stored, so the method cannot change.
 */
import { sort } from 'd3-array';
import { mixed } from './minhash';

const BINS = 32;
export const SKETCH_DIGITS = 2 * BINS;
const ZERO = '0'.charCodeAt(0);
/** Sketches that agree in neither of two neighbouring bins, anywhere, are not compared. */
const BAND_DIGITS = 4;
/** A band that more sketches share tells none of them apart. */
const MOST_IN_A_BAND = 300;

/** In hexadecimal. */
export function sketchOf(text: string): string {
  const [plain, least] = [text.toLowerCase(), new Uint32Array(BINS).fill(2 ** 32 - 1)];
  let run = 0;
  for (let index = 0; index < plain.length; index++) {
    const code = plain.charCodeAt(index);
    run = (run << 8) | ((code ^ (code >>> 8)) & 0xff);
    const hash = mixed(run);
    if (hash < (least[hash % BINS] ?? 0)) least[hash % BINS] = hash;
  }
  return Buffer.from(Uint8Array.from(least, (hash) => (hash === 2 ** 32 - 1 ? 0 : 1 + ((hash >>> 5) % 255)))).toString(
    'hex',
  );
}

/** About the share of their runs that two texts have in common. */
export function likenessOf(one: string, other: string): number {
  let [same, used] = [0, 0];
  for (let at = 0; at < SKETCH_DIGITS; at += 2) {
    const [high, low] = [one.charCodeAt(at), one.charCodeAt(at + 1)];
    const isSame = high === other.charCodeAt(at) && low === other.charCodeAt(at + 1);
    if (isSame && high === ZERO && low === ZERO) continue;
    used++;
    if (isSame) same++;
  }
  return same / Math.max(1, used);
}

/** Gives a search among many sketches, for the few that are sought. It finds the two that are most alike, the likest first. */
export function searchAmong(
  count: number,
  sketchAt: (index: number) => string,
  sought: readonly string[],
): (sketch: string) => number[] {
  const byBand = new Map(sought.flatMap(bandsOf).map((band) => [band, [] as { index: number; sketch: string }[]]));
  for (let index = 0; index < count; index++) {
    const entry = { index, sketch: sketchAt(index) };
    for (const band of bandsOf(entry.sketch)) {
      if ((byBand.get(band)?.push(entry) ?? 0) > MOST_IN_A_BAND) byBand.delete(band);
    }
  }
  return (sketch) => {
    const entries = [...new Set(bandsOf(sketch).flatMap((band) => byBand.get(band) ?? []))];
    const likest = sort(entries, (other) => -likenessOf(sketch, other.sketch));
    return likest.slice(0, 2).map(({ index }) => index);
  };
}

function bandsOf(sketch: string): number[] {
  const bands: number[] = [];
  for (let at = 0; at < sketch.length; at += BAND_DIGITS) {
    const value = parseInt(sketch.slice(at, at + BAND_DIGITS), 16);
    if (value > 0) bands.push(at * 2 ** 16 + value);
  }
  return bands;
}

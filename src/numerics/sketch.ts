/**
 * A few bytes by which a text is known again after it was reworded. It is a one-permutation MinHash of the runs of four
 * characters, with one byte kept of each bin. Sketches are stored, so the method cannot change.
 */

const BINS = 32;
const EMPTY = '00';
/** Sketches that agree in neither of two neighbouring bins, anywhere, are not compared. */
const BAND_DIGITS = 4;
const LEAST_LIKENESS = 0.4;

/** In hexadecimal. */
export function sketchOf(text: string): string {
  const [plain, least] = [text.toLowerCase(), new Uint32Array(BINS).fill(2 ** 32 - 1)];
  let run = 0;
  for (let index = 0; index < plain.length; index++) {
    const code = plain.charCodeAt(index);
    run = (run << 8) | ((code ^ (code >>> 8)) & 0xff);
    let hash = Math.imul(run ^ (run >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hash = (hash ^ (hash >>> 16)) >>> 0;
    if (hash < (least[hash % BINS] ?? 0)) least[hash % BINS] = hash;
  }
  return Buffer.from(Uint8Array.from(least, (hash) => (hash === 2 ** 32 - 1 ? 0 : 1 + ((hash >>> 5) % 255)))).toString(
    'hex',
  );
}

/** About the share of their runs that two texts have in common. */
export function likenessOf(one: string, other: string): number {
  let [same, used] = [0, 0];
  for (let at = 0; at < 2 * BINS; at += 2) {
    const [a, b] = [one.slice(at, at + 2), other.slice(at, at + 2)];
    if (a === EMPTY && b === EMPTY) continue;
    used++;
    if (a === b) same++;
  }
  return same / Math.max(1, used);
}

/** For each of some sketches, the numbers of those among many others that are like it. */
export function alikeAmong(
  sought: readonly string[],
  count: number,
  sketchAt: (index: number) => string,
): Map<string, number[]> {
  const alike = new Map(sought.map((sketch) => [sketch, [] as number[]]));
  const byBand = new Map<number, string[]>();
  for (const sketch of alike.keys()) {
    for (const band of bandsOf(sketch)) byBand.set(band, [...(byBand.get(band) ?? []), sketch]);
  }
  for (let index = 0; index < count; index++) {
    const sketch = sketchAt(index);
    for (const other of new Set(bandsOf(sketch).flatMap((band) => byBand.get(band) ?? []))) {
      if (likenessOf(sketch, other) >= LEAST_LIKENESS) alike.get(other)?.push(index);
    }
  }
  return alike;
}

function bandsOf(sketch: string): number[] {
  const bands: number[] = [];
  for (let at = 0; at < sketch.length; at += BAND_DIGITS) {
    const value = parseInt(sketch.slice(at, at + BAND_DIGITS), 16);
    if (value > 0) bands.push(at * 2 ** 16 + value);
  }
  return bands;
}

import { sort, sum } from 'd3-array';
import { batchesOf } from '../core/scoring/batches';
import type { Random } from '../core/statistics/random';
import { swappableWords } from '../rewording/words';

/** In characters. A head should have seen both a sentence alone and one with a paragraph around it. */
const PIECE_LENGTHS = [100, 100, 200, 400, 1000];

const HELD_OUT_SHARE = 0.03;
const FEWEST_HELD_OUT = 100;

/** A small corpus is gone through again, with other words swapped, but beyond this that teaches nothing. */
const MOST_PASSES = 4;

export interface Corpus {
  readonly training: readonly string[];
  /** From passages of which no part is trained on. */
  readonly heldOut: readonly string[];
}

/** Draws about `words` words of training text. Each file gives an equal share, as far as its size allows. */
export function drawCorpus(files: readonly (readonly string[])[], words: number, random: Random): Corpus {
  const seen = new Set<string>();
  const distinct = files.map((passages) => passages.filter((text) => seen.size < seen.add(text).size));
  const bySize = sort(distinct, (passages) => sum(passages, ({ length }) => length));
  const corpus = { training: [] as string[], heldOut: [] as string[] };
  let left = words;
  for (const [index, file] of bySize.entries()) {
    const passages = random.shuffled(file.flatMap((text) => [...joined(sentencesOf(text), 2000)]));
    const heldOut = passages.splice(
      0,
      Math.ceil(Math.min(passages.length / 5, Math.max(FEWEST_HELD_OUT, passages.length * HELD_OUT_SHARE))),
    );
    const share = left / (bySize.length - index);
    const drawn = take(Array.from({ length: MOST_PASSES }, () => passages).flat(), share, random);
    left -= drawn.words;
    corpus.training = corpus.training.concat(drawn.pieces);
    corpus.heldOut = corpus.heldOut.concat(take(heldOut, Math.max(2000, share * HELD_OUT_SHARE), random).pieces);
  }
  return { training: random.shuffled(corpus.training), heldOut: corpus.heldOut };
}

function take(passages: readonly string[], mostWords: number, random: Random): { pieces: string[]; words: number } {
  const taken = { pieces: [] as string[], words: 0 };
  for (const passage of passages) {
    if (taken.words >= mostWords) break;
    taken.pieces.push(...joined(sentencesOf(passage), random.pick(PIECE_LENGTHS)));
    taken.words += swappableWords(passage).length;
  }
  return taken;
}

/** A line ends one too. One that never ends is cut between words, so that it fits the encoder. */
function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?]\s|[。！？\n])/)
    .flatMap((sentence) => sentence.match(/[^]{1,1000}(?:\s|$)|[^]{1,300}/gu) ?? []);
}

function* joined(sentences: readonly string[], length: number): Generator<string> {
  for (const batch of batchesOf(sentences, (sentence) => sentence.length, length)) {
    const text = batch.join('').trim();
    if (text !== '') yield text;
  }
}

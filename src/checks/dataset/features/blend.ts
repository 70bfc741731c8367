/** Hears the encoder's vectors and the words themselves, each as far as it has predicted labels that it had not seen. */
import { min, range, sum } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { softmax } from '../../../core/scoring/prediction';
import type { Corpus } from './corpus';

/** The share of wrong labels that is reckoned with, so that they do not make the model doubt everything. */
export const NOISE = 0.03;
/** The voices' weights are chosen among these. */
const WEIGHTS = [0, ...range(-18, 2).map((step) => 1.25 ** step)];
/** Among few rows, one wrong label would blunt the model that is to find it. So the surest wins that loses no more nats than this. */
const AS_GOOD = 0.5;

/** What the vectors and the words say of one text, in logits by class. */
export interface Voices {
  readonly vectors?: ArrayLike<number>;
  readonly words?: ArrayLike<number>;
}

/** The voices on a text that they were not taught, and its class. */
export type HeldOut = readonly [voices: Voices, trueClass: number];

type Weights = Readonly<Record<keyof Voices, number>>;

export class Blend {
  /** For both voices together, and for each when it is heard alone. */
  private together: Weights = { vectors: 0, words: 0 };
  private alone = this.together;

  /** @param priors by class, the log of its share. */
  private constructor(readonly priors: readonly number[]) {}

  static async of(heldOut: readonly HeldOut[], shares: readonly number[], corpus: Corpus): Promise<Blend> {
    const blend = new Blend(shares.map(Math.log));
    const best = async (weights: Weights, voice: keyof Voices): Promise<Weights> => {
      const trials: { weights: Weights; loss: number }[] = [];
      await corpus.each(WEIGHTS, (weight) => {
        const tried = { ...weights, [voice]: weight };
        const loss = sum(heldOut, ([voices, trueClass]) => -Math.log(blend.supportOf(voices, trueClass, tried)));
        trials.push({ weights: tried, loss });
      });
      const lowest = min(trials, ({ loss }) => loss) ?? 0;
      return trials.findLast(({ loss }) => loss <= lowest + AS_GOOD)?.weights ?? weights;
    };
    const [byVectors, byWords] = [await best(blend.alone, 'vectors'), await best(blend.alone, 'words')];
    blend.alone = { vectors: byVectors.vectors, words: byWords.words };
    blend.together = { vectors: 0, words: byWords.words / 2 };
    for (const voice of ['vectors', 'words', 'vectors', 'words'] as const) {
      blend.together = await best(blend.together, voice);
    }
    return blend;
  }

  /** When they are heard alone. It is never 0. */
  get weightOfVectors(): number {
    return this.alone.vectors || itemAt(WEIGHTS, 1);
  }

  /** The probability of one label, which any text may have been given by mistake. */
  supportOf(voices: Voices, trueClass: number, weights?: Weights): number {
    const logits = this.logitsOf(voices, weights);
    const own = itemAt(logits, trueClass);
    let odds = 0;
    // Most classes are too unlikely to count.
    for (const logit of logits) if (logit - own > -20) odds += Math.exp(logit - own);
    return (1 - NOISE) / odds + NOISE / logits.length;
  }

  chancesOf(voices: Voices): number[] {
    return softmax(this.logitsOf(voices));
  }

  logitsOf({ vectors, words }: Voices, weights = vectors && words ? this.together : this.alone): number[] {
    // The vectors' logits have the classes' shares in them already.
    return this.priors.map(
      (prior, index) =>
        prior + weights.vectors * ((vectors?.[index] ?? prior) - prior) + weights.words * (words?.[index] ?? 0),
    );
  }
}

/** From how likely a label is to be given by mistake, and how likely rightly. */
export function doubtFrom(ifWrong: number, ifRight: number): number {
  return (NOISE * ifWrong) / (NOISE * ifWrong + (1 - NOISE) * ifRight);
}

/** A label is doubted when it is this likely to be one of the few that were given at random. */
export const LEAST_DOUBT = 0.15;

/** How likely a label with this probability is to be wrong. */
export function doubtOf(support: number, classes: number): number {
  return doubtFrom((1 - support) / (classes - 1), support);
}

import { type Attempt, isFailure } from '../../core/failure';
import { type Prediction, probabilityOf } from '../../core/models';
import type { Edit } from '../../core/span';
import { reword, swappableWords, type WordInText } from '../../rewording/words';

/** Attacks leave these alone. Swapping a negation would change what the text means. */
const FUNCTION_WORDS = new Set(
  `a about above after again against all am an and any are as at be because been before being below between both but by ca
  can could did do does doing down during each few for from further had has have having he her here hers herself him
  himself his how i if in into is it its itself just me more most my myself never no nor not now of off on once only or
  other our ours out over own same she should so some such than that the their theirs them themselves then there these
  they this those through to too under until up us very was we were what when where which while who whom why will with wo
  would you your yours yourself`.split(/\s+/),
);

export class OutOfQueries extends Error {}

/** The victim's answer to a text with some edits. */
export interface Trial {
  readonly edits: readonly Edit[];
  readonly answer: Prediction;
  /** 1 less the probability of the true class. */
  readonly harm: number;
}

/** One row under attack. It asks about each text once, and counts. */
export class Target {
  readonly words: readonly WordInText[];
  readonly untouched: Trial;
  private readonly answers = new Map<string, Attempt<Prediction>>();

  constructor(
    readonly text: string,
    readonly trueClass: string,
    answer: Prediction,
    private readonly ask: (texts: readonly string[]) => Promise<Attempt<Prediction>[]>,
    private readonly mostQueries: number,
  ) {
    this.words = swappableWords(text).filter(({ word }) => !FUNCTION_WORDS.has(word));
    this.answers.set(text, answer);
    this.untouched = this.trialOf([], answer);
  }

  get queries(): number {
    return this.answers.size;
  }

  /** A text that the victim does not answer is taken to change nothing. */
  async try(variants: readonly (readonly Edit[])[]): Promise<Trial[]> {
    const texts = variants.map((edits) => reword(this.text, edits).text);
    const unknown = [...new Set(texts)].filter((text) => !this.answers.has(text));
    if (this.queries + unknown.length > this.mostQueries) throw new OutOfQueries();
    const answers = await this.ask(unknown);
    for (const [index, answer] of answers.entries()) this.answers.set(unknown[index] ?? '', answer);
    return variants.map((edits, index) => {
      const answer = this.answers.get(texts[index] ?? '');
      return !answer || isFailure(answer) ? this.untouched : this.trialOf(edits, answer);
    });
  }

  /** The harm of putting a stand-in in the place of each word in turn. */
  async saliencies(standIn: string): Promise<number[]> {
    const trials = await this.try(this.words.map(({ start, end }) => [{ start, end, replacement: standIn }]));
    return trials.map(({ harm }) => harm);
  }

  /** The words, by falling value. */
  wordsBy(values: readonly number[]): WordInText[] {
    return this.words
      .map((word, index) => ({ word, value: values[index] ?? 0 }))
      .sort((a, b) => b.value - a.value)
      .map(({ word }) => word);
  }

  private trialOf(edits: readonly Edit[], answer: Prediction): Trial {
    return { edits, answer, harm: 1 - probabilityOf(answer, this.trueClass) };
  }
}

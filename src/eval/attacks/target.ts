import { type Attempt, isFailure } from '../../core/failure';
import { type Prediction, probabilityOf } from '../../core/scoring/prediction';
import type { Edit } from '../../core/span';
import { contentWords, reword, type WordInText } from '../../rewording/words';

export class OutOfQueries extends Error {}

/** The victim's answer to a text with some edits. */
export interface TriedText {
  readonly edits: readonly Edit[];
  readonly answer: Prediction;
  /** 1 less the probability of the true class. */
  readonly harm: number;
}

/** One row under attack. It asks about each text once, and counts. */
export class Target {
  readonly words: readonly WordInText[];
  readonly untouched: TriedText;
  private readonly answers = new Map<string, Attempt<Prediction>>();

  constructor(
    readonly text: string,
    readonly trueClass: string,
    answer: Prediction,
    private readonly ask: (texts: readonly string[]) => Promise<Attempt<Prediction>[]>,
    private readonly mostQueries: number,
  ) {
    this.words = contentWords(text);
    this.answers.set(text, answer);
    this.untouched = this.trialOf([], answer);
  }

  get queries(): number {
    return this.answers.size;
  }

  /** A text that the victim does not answer is taken to change nothing. */
  async try(variants: readonly (readonly Edit[])[]): Promise<TriedText[]> {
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

  private trialOf(edits: readonly Edit[], answer: Prediction): TriedText {
    return { edits, answer, harm: 1 - probabilityOf(answer, this.trueClass) };
  }
}

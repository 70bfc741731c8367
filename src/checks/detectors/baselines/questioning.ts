/** The two ways in which the baselines ask the victim about changed copies of a window. */
import { type Attempt, isFailure, itemAt, Problem } from '../../../core/failure';
import { type Query, withText } from '../../../core/query';
import type { Alteration } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import type { Prediction } from '../../../core/scoring/prediction';
import { applyEdits, type Edit, type Span } from '../../../core/span';

/** A window that the victim has answered, and can be asked about again. */
export class Questioning {
  queries = 1;

  private constructor(
    readonly query: Query,
    readonly before: Prediction,
    private readonly victim: Victim,
    private readonly signal: AbortSignal,
  ) {}

  /** For the detectors whose further queries depend on the first answer, or are a batch by themselves. */
  static async each<T extends object>(
    victim: Victim,
    windows: readonly Query[],
    signal: AbortSignal,
    question: (questioning: Questioning) => Promise<Attempt<T>>,
  ): Promise<Attempt<T>[]> {
    const results: Attempt<T>[] = [];
    for (const [index, answer] of (await victim.predict(windows, signal)).entries()) {
      results.push(
        isFailure(answer) ? answer : await question(new Questioning(itemAt(windows, index), answer, victim, signal)),
      );
    }
    return results;
  }

  /** One answer for each edit, made alone. */
  async ask(edits: readonly Edit[]): Promise<Attempt<Prediction[]>> {
    const { query, victim, signal } = this;
    const variants = edits.map((edit) => withText(query, applyEdits(query.text, [edit])));
    const answers = variants.length > 0 ? await victim.predict(variants, signal) : [];
    this.queries += answers.length;
    return answers.find(isFailure) ?? (answers as Prediction[]);
  }

  /** With each word unknown to the victim in turn. */
  askWithout(words: readonly Span[]): Promise<Attempt<Prediction[]>> {
    const replacement = unknownTokenOf(this.victim);
    return this.ask(words.map(({ start, end }) => ({ start, end, replacement })));
  }
}

export function unknownTokenOf({ name, unknownToken }: Victim): string {
  if (unknownToken === undefined) {
    throw new Problem(`This detector needs an unknown token, and the classifier ${name} has none.`);
  }
  return unknownToken;
}

export interface Planned extends Query {
  /** In text order. */
  readonly edits: readonly Edit[];
}

/** For the detectors that change some words of each window, all at once, and ask again. */
export async function askAltered(
  victim: Victim,
  windows: readonly Planned[],
  signal: AbortSignal,
): Promise<Attempt<{ before: Prediction; alteration: Alteration; queries: number }>[]> {
  const altered = windows.map((window) => withText(window, applyEdits(window.text, window.edits)));
  const changed = altered.filter((_, index) => itemAt(windows, index).edits.length > 0);
  const answers = await victim.predict(
    [...windows.map(({ text, pair, source }) => ({ text, pair, source })), ...changed],
    signal,
  );
  let next = windows.length;
  return windows.map(({ edits }, index) => {
    const [before, after] = [itemAt(answers, index), itemAt(answers, edits.length > 0 ? next++ : index)];
    if (isFailure(before)) return before;
    if (isFailure(after)) return after;
    const words = edits.map(({ start, end }) => ({ start, end }));
    return {
      before,
      alteration: { words, text: itemAt(altered, index).text, after },
      queries: edits.length > 0 ? 2 : 1,
    };
  });
}

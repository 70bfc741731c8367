import { inWindows } from '../../checks/detectors/windows';
import { type Attempt, isFailure, itemAt } from '../../core/failure';
import { type Labelled, withText } from '../../core/query';
import { classOfRow, type ClassOrder, describeStrangeLabel } from '../../core/scoring/labels';
import type { Discriminator } from '../../core/scoring/models';
import { probabilityOf, sigmoid } from '../../core/scoring/prediction';
import { overlaps, shifted } from '../../core/span';
import { Random } from '../../core/statistics/random';
import { reword, swap } from '../../rewording/words';
import type { Ask } from '../../scan/engine/answers';
import type { AttackRecord } from '../attack-log';
import type { Recipe } from './recipe';
import { OutOfQueries, Target, type TriedText } from './target';

export interface Adversary {
  readonly recipe: Recipe;
  readonly ask: Ask;
  readonly classOrder: ClassOrder;
  /** The classes, by the numbers that the log gives them. */
  readonly loggedClasses: readonly string[];
  readonly seed: number;
  readonly rowBudget: number;
  /** The adaptive adversary of Yoo et al. (section 4.6) goes on until the wrong class is this probable. */
  readonly confidence: number;
  /** Another one also passes over every swap that this discriminator notices. */
  readonly evaded: Discriminator | undefined;
}

/** A word is noticed when it is likelier replaced than not. */
const NOTICED = 0.5;

/** A row without a label is taken to be of the class that the victim gives it. */
export async function attackRow(
  row: Labelled,
  adversary: Adversary,
  signal: AbortSignal,
): Promise<Attempt<AttackRecord & { isOutOfQueries: boolean }>> {
  const { text, pair, label } = row;
  const ask = (texts: readonly string[]): ReturnType<Ask> => adversary.ask(texts.map((other) => withText(row, other)));
  const answer = itemAt(await ask([text]), 0);
  if (isFailure(answer)) return answer;
  const trueClass = label === undefined ? answer.label : classOfRow(row, answer, adversary.classOrder);
  if (trueClass === undefined) return { reason: describeStrangeLabel(label ?? '', answer, adversary.classOrder) };
  const target = new Target(text, trueClass, answer, ask, adversary.rowBudget);
  const isSkipped = answer.label !== trueClass;
  let [best, isOutOfQueries] = [target.untouched, false];
  try {
    if (!isSkipped) for await (const trial of climb(target, adversary, signal)) best = trial;
  } catch (error) {
    if (!(error instanceof OutOfQueries)) throw error;
    isOutOfQueries = true;
  }
  const outcome = meetsGoal(best, target, adversary) ? 'Successful' : 'Failed';
  const numberOf = (name: string): number => adversary.loggedClasses.indexOf(name);
  return {
    original: { text, changed: best.edits },
    perturbed: reword(text, best.edits),
    pair,
    scores: [target.untouched.harm, best.harm],
    outputs: [numberOf(answer.label), numberOf(best.answer.label), numberOf(trueClass)],
    queries: target.queries,
    result: isSkipped ? 'Skipped' : outcome,
    isOutOfQueries,
  };
}

/** Goes through the words once, and yields each swap that does more harm than the last, until the goal is met. */
async function* climb(target: Target, adversary: Adversary, signal: AbortSignal): AsyncGenerator<TriedText> {
  const { recipe, seed, evaded } = adversary;
  const random = new Random(seed, target.text);
  const wins = (trial: TriedText): boolean => meetsGoal(trial, target, adversary);
  let current = target.untouched;
  for (const word of await recipe.order(target)) {
    const { edits, harm } = current;
    const candidates = await recipe.candidates(word, target, edits, random);
    const trials = await target.try(candidates.map((candidate) => [...edits, swap(target.text, word, candidate)]));
    const better = trials.filter((trial) => trial.harm > harm || wins(trial));
    const byHarm = better.toSorted((a, b) => b.harm - a.harm);
    for (const trial of new Set([...(recipe.prefersFirst ? better : byHarm).filter(wins), ...byHarm])) {
      if (evaded && (await isNoticed(target.text, trial, evaded, signal))) continue;
      yield (current = trial);
      break;
    }
    if (wins(current) || current.edits.length === recipe.mostSwaps) return;
  }
}

function meetsGoal({ answer }: TriedText, { trueClass }: Target, { confidence }: Adversary): boolean {
  return answer.label !== trueClass && probabilityOf(answer, answer.label) >= confidence;
}

/** Any of the swaps, since a new one can make an earlier one stand out. */
async function isNoticed(
  original: string,
  { edits }: TriedText,
  discriminator: Discriminator,
  signal: AbortSignal,
): Promise<boolean> {
  const { text, changed } = reword(original, edits);
  const windows = itemAt(
    await inWindows([{ text }], (parts) =>
      discriminator.score(
        parts.map((part) => part.text),
        signal,
      ),
    ),
    0,
  );
  if (isFailure(windows)) return true;
  return windows
    .flatMap(({ window, result }) => result.map((token) => shifted(token, window.start)))
    .some((token) => sigmoid(token.logOdds) > NOTICED && changed.some((span) => overlaps(span, token)));
}

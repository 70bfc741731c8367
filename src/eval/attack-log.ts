/** TextAttack's CSV log. */
import { stringify } from 'csv-stringify/sync';
import { describeFileError, isFailure, itemAt, Problem } from '../core/failure';
import type { ReadingOptions } from '../core/options';
import { type Pair, type Query, sidesOf, withText } from '../core/query';
import { maxBy } from '../core/scoring/batches';
import { applyEdits, textOf } from '../core/span';
import { excerpt, listed } from '../core/wording/phrases';
import { rowsOfTable } from '../formats/delimited/read';
import { type Unmarked, unmarked } from '../formats/rows/attack-marks';
import type { Row } from '../formats/rows/row';
import { bytesIn } from '../formats/text/bytes';
import { linesOfBytes } from '../formats/text/lines';
import type { Reworded } from '../rewording/words';

const RESULTS = ['Successful', 'Failed', 'Skipped'] as const;

export interface LoggedAttack {
  readonly original: Query;
  readonly perturbed: Query & Reworded;
  /** The true class: its number, as `#1`, or its name. */
  readonly label: string;
  readonly result: (typeof RESULTS)[number];
}

export interface AttackLog {
  readonly file: string;
  readonly rows: readonly LoggedAttack[];
}

/** What `attack` writes. A score is 1 less the probability of the true class, and an output is a class's number. */
export interface AttackRecord {
  readonly original: Reworded;
  readonly perturbed: Reworded;
  readonly pair?: Pair;
  readonly scores?: readonly [original: number, perturbed: number];
  readonly outputs?: readonly [original: number, perturbed: number, truth: number];
  readonly queries: number;
  readonly result: LoggedAttack['result'];
}

export const LOG_HEADER =
  'original_text,perturbed_text,original_score,perturbed_score,original_output,perturbed_output,ground_truth_output,num_queries,result_type\n';

const NEEDED = ['original_text', 'perturbed_text', 'ground_truth_output', 'result_type'] as const;

/** A row that cannot be read is an error, since leaving it out would change the figures. */
export async function readAttackLog(file: string): Promise<LoggedAttack[]> {
  const attacks: LoggedAttack[] = [];
  try {
    const quiet = (): void => undefined;
    const options: ReadingOptions = { field: ['original_text'] };
    const context = { options, onNote: quiet, onLeftOut: quiet };
    const lines = linesOfBytes(bytesIn(file), context);
    for await (const row of rowsOfTable(lines, [',', ';', '\t'], context)) {
      attacks.push(attackIn(row));
    }
  } catch (error) {
    throw new Problem(`Cannot read the attack log ${file}: ${describeFileError(error)}.`);
  }
  return attacks;
}

export function lineOf({ original, perturbed, pair, scores, outputs, queries, result }: AttackRecord): string {
  const other = pair && { ...pair, text: marked({ text: pair.text, changed: [] }) };
  const texts = [original, perturbed].map((text) => {
    const [first, second] = sidesOf({ text: marked(text), pair: other });
    return second === undefined ? first : `[[[[First]]]]: ${first}<SPLIT>[[[[Second]]]]: ${second}`;
  });
  const numbers = [...(scores ?? [null, null]), ...(outputs ?? [null, null, null]), queries];
  const cast = { string: (value: string, { index }: { index: number }) => ({ value, quoted: index < texts.length }) };
  return stringify([[...texts, ...numbers, result]], { cast });
}

function attackIn({ line = 0, values }: Row): LoggedAttack {
  if (isFailure(values)) throw new Problem(`on line ${line}, ${values.reason}`);
  const cells = new Map(values.map(({ field, spelling }) => [field.toLowerCase(), spelling]));
  const missing = NEEDED.filter((name) => !cells.has(name));
  if (missing.length > 0) throw new Problem(`it is not TextAttack's CSV, as it lacks ${listed(missing)}`);
  const [original = '', perturbed = '', label = '', outcome = ''] = NEEDED.map((name) => cells.get(name));
  const result = RESULTS.find((name) => name.toLowerCase() === outcome.trim().toLowerCase());
  if (!result) {
    throw new Problem(`on line ${line}, the result_type "${excerpt(outcome, 40)}" is none of ${RESULTS.join(', ')}`);
  }
  const [before, after] = [original, perturbed].map((text) => unmarked({ text, map: [] })) as [Unmarked[], Unmarked[]];
  if (before.length !== after.length) throw new Problem(`on line ${line}, only one of the two texts is a pair`);
  const sides = after.map(({ text, changed }, index) =>
    changed.length > 0 ? { text, changed } : comparedWith(itemAt(before, index).text, text),
  );
  // Of a pair, the text that changed more is examined, or else the second, which is the one that TextAttack changes.
  const side = sides.indexOf(maxBy(sides.toReversed(), ({ changed }) => changed.length));
  const pairIn = (texts: readonly Unmarked[]): Pair | undefined =>
    texts.length > 1 ? { text: itemAt(texts, 1 - side).text, isFirst: side === 1 } : undefined;
  const clean = { text: itemAt(before, side).text, pair: pairIn(before) };
  const attack = itemAt(sides, side);
  return {
    original: clean,
    perturbed: { ...withText(clean, attack.text), ...attack, pair: pairIn(after) },
    label: /^\d+(\.0+)?$/.test(label) ? `#${parseInt(label)}` : label,
    result,
  };
}

/** For a log without marks. Where words were added or taken away, it is not known which ones changed. */
function comparedWith(original: string, text: string): Reworded {
  const [before, after] = [original.match(/\S+/g) ?? [], [...text.matchAll(/\S+/g)]];
  const differing =
    before.length === after.length ? after.filter(([word], index) => word !== itemAt(before, index)) : [];
  return { text, changed: differing.map(({ 0: word, index }) => ({ start: index, end: index + word.length })) };
}

/** An empty mark, which every reader drops, keeps the text's own brackets apart, and keeps a spreadsheet from a formula. */
function marked({ text, changed }: Reworded): string {
  const marks = changed.map((span) => ({ ...span, replacement: `[[${textOf(text, span)}]]` }));
  const guards = Array.from(text.matchAll(/^(?=\s*[=+\-@])|(?<=\[)(?=\[)/g), ({ index }) => ({
    start: index,
    end: index,
    replacement: '[[]]',
  }));
  return applyEdits(
    text,
    [...guards, ...marks].sort((a, b) => a.start - b.start),
  );
}

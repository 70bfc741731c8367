/** TextAttack's CSV log. */
import { createReadStream } from 'node:fs';
import { isFailure, itemAt, Problem } from '../core/failure';
import { excerpt, listed } from '../core/phrases';
import { applyEdits, textOf } from '../core/span';
import { rowsOfTable } from '../formats/delimited';
import { linesOfBytes } from '../formats/lines';
import type { Row } from '../formats/rows';
import { reword, type Reworded } from '../rewording/words';
import { describeFileError } from '../scan/discovery';

const RESULTS = ['Successful', 'Failed', 'Skipped'] as const;

export interface LoggedAttack {
  readonly original: string;
  readonly perturbed: Reworded;
  /** The number of the true class. */
  readonly label: string;
  readonly result: (typeof RESULTS)[number];
  /** The two texts of a pair have been joined. */
  readonly isPair: boolean;
}

/** What `attack` writes. A score is 1 less the probability of the true class, and an output is a class's number. */
export interface AttackRecord {
  readonly original: Reworded;
  readonly perturbed: Reworded;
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
    for await (const row of rowsOfTable(
      linesOfBytes(createReadStream(file)),
      [',', ';', '\t'],
      (name) => name === 'original_text',
    )) {
      attacks.push(attackIn(row));
    }
  } catch (error) {
    throw new Problem(`Cannot read the attack log ${file}: ${describeFileError(error)}.`);
  }
  return attacks;
}

export function lineOf({ original, perturbed, scores, outputs, queries, result }: AttackRecord): string {
  const texts = [original, perturbed].map((text) => `"${marked(text).replaceAll('"', '""')}"`);
  return `${[...texts, ...(scores ?? ['', '']), ...(outputs ?? ['', '', '']), queries, result].join()}\n`;
}

function attackIn({ line, values }: Row): LoggedAttack {
  if (isFailure(values)) throw new Problem(`on line ${line}, ${values.reason}`);
  const cells = new Map(values.map(({ field, spelling }) => [field.toLowerCase(), spelling]));
  const missing = NEEDED.filter((name) => !cells.has(name));
  if (missing.length > 0) throw new Problem(`it is not TextAttack's CSV, as it lacks ${listed(missing)}`);
  const [original = '', perturbed = '', label = '', outcome = ''] = NEEDED.map((name) => cells.get(name));
  const result = RESULTS.find((name) => name.toLowerCase() === outcome.trim().toLowerCase());
  if (!result) {
    throw new Problem(`on line ${line}, the result_type "${excerpt(outcome, 40)}" is none of ${RESULTS.join(', ')}`);
  }
  const [before, after] = [unmarked(original), unmarked(perturbed)];
  return {
    original: before.text,
    perturbed: after.changed.length > 0 ? after : comparedWith(before.text, after.text),
    label,
    result,
    isPair: original.includes('<SPLIT>'),
  };
}

const MARK = /\[\[([^[\]]*)\]\]/g;

/** The marks would give the answer away, and so would the space that ends every text of some logs. */
function unmarked(cell: string): Reworded {
  const text = cell
    .replace(/\[{4}\w+\]{4}: /g, '')
    .replace(/\s*<SPLIT>\s*/g, ' ')
    .trim();
  const edits = Array.from(text.matchAll(MARK), ({ 0: mark, 1: replacement = '', index }) => ({
    start: index,
    end: index + mark.length,
    replacement,
  }));
  const { text: bare, changed } = reword(text, edits);
  return { text: bare, changed: changed.filter(({ start, end }) => end > start) };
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

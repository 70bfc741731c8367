/** A file of texts beside a file of labels, which has a line for each of its lines. */
import { codeOf, Problem } from '../../core/failure';
import type { ReadingOptions } from '../../core/options';
import type { Entry } from '../../core/passage';
import type { Plan } from '../export-plan';
import { isSentence } from '../fields/prose';
import type { ReadingContext } from '../format';
import { bytesIn } from './bytes';
import { editorLines, type Lines, linesOfBytes, wholeLines } from './lines';

/** By line, from 0. Undefined if the file is not one of labels after all, or cannot be read. */
export async function labelsIn(file: string, options: ReadingOptions): Promise<string[] | undefined> {
  const labels: string[] = [];
  const lines = linesOfBytes(bytesIn(file), { options, onNote: () => undefined });
  try {
    for await (const { text, fault } of wholeLines(editorLines(lines))) {
      if (fault !== undefined || isSentence(text)) return undefined;
      labels.push(text.trim());
    }
  } catch (error) {
    if (error instanceof Problem || codeOf(error) !== undefined) return undefined;
    throw error;
  }
  return labels.slice(0, labels.findLastIndex(Boolean) + 1);
}

/** The lines of the labels that belong to the rows of a plan, each of which can be given another. */
export async function* labelEntriesIn(file: string, plan: Plan, context: ReadingContext): AsyncGenerator<Entry, void> {
  let row = 0;
  for await (const { number: line, text } of wholeLines(editorLines(linesOfBytes(bytesIn(file), context)))) {
    if (line !== plan.lines[row]) continue;
    const range = { start: { line, column: 1 }, end: { line, column: text.trimEnd().length + 1 } };
    context.onLabel?.(++row, (label) => ({ splices: [{ ...range, replacement: label }], changes: [] }));
    yield { origin: { file, row, line }, text, map: [] };
  }
}

/** Up to the last that is not blank. */
export async function countLines(lines: Lines): Promise<number> {
  let count = 0;
  for await (const { number, text } of editorLines(lines)) if (text.trim() !== '') count = number;
  return count;
}

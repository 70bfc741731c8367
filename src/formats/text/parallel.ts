/** A file of texts beside a file of labels, which has a line for each of its lines. */
import { codeOf, Problem } from '../../core/failure';
import type { ReadingOptions } from '../../core/options';
import { isSentence } from '../fields/prose';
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

/** Up to the last that is not blank. */
export async function countLines(lines: Lines): Promise<number> {
  let count = 0;
  for await (const { number, text } of editorLines(lines)) if (text.trim() !== '') count = number;
  return count;
}

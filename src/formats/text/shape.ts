/** What the first lines of a text file show it to be. */
import { max, mode, pairs } from 'd3-array';
import { endsSentence, isProse } from '../fields/prose';
import { FASTTEXT_LABEL } from './passages';

export type TextShape = 'fastText' | 'tsv' | 'csv' | 'lines' | 'paragraphs';

/** Fewer lines than this may be a verse or an address. */
const FEWEST_EXAMPLES = 5;
/** Nobody wraps prose so wide. */
const WIDEST_WRAP = 160;

export function shapeOf(top: readonly string[]): TextShape {
  const lines = top.filter((line) => line.trim() !== '');
  const isUsual = (holds: (line: string) => boolean): boolean => 2 * lines.filter(holds).length > lines.length;
  if (isUsual((line) => line.search(FASTTEXT_LABEL) >= 0)) return 'fastText';
  const width = mode(lines, (line) => line.split('\t').length);
  const isRow = (line: string): boolean => /^[^\t]+\t\s*\S/.test(line) && line.split('\t').length === width;
  if (lines.length > 1 && isUsual(isRow) && lines.some((line) => isRow(line) && line.split('\t').some(isProse))) {
    return 'tsv';
  }
  const labels = lines.flatMap((line) => /[^\s;|][;|](\w+)$/.exec(line.slice(-50))?.[1] ?? []);
  if (2 * labels.length > lines.length && 2 * new Set(labels).size <= labels.length) return 'csv';
  return isOneBlock(top) && !isWrapped(lines) ? 'lines' : 'paragraphs';
}

/** Whether no blank line parts them, so that they may be one paragraph or many examples. */
export function isOneBlock(top: readonly string[]): boolean {
  const block = top
    .map((line) => line.trim())
    .join('\n')
    .trim()
    .split('\n');
  return block.length >= FEWEST_EXAMPLES && !block.includes('');
}

/** A wrapped line stops within a sentence, and only because the next word has no room. */
function isWrapped(lines: readonly string[]): boolean {
  const width = max(lines, ({ length }) => length) ?? 0;
  const breaks = pairs(
    lines,
    (line, next) => !endsSentence(line.replace(/,\w+$/, '')) && line.length + next.search(/\s|$/) > 0.75 * width,
  );
  return width < WIDEST_WRAP && 2 * breaks.filter(Boolean).length > breaks.length;
}

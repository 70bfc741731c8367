import { itemAt } from '../src/core/failure';
import { percent } from '../src/core/wording/phrases';
import type { Result } from '../src/eval/evaluation';

export function printTable(title: string, rows: readonly (readonly string[])[]): void {
  const [headings = [], ...body] = rows;
  const lines = [headings, headings.map((_, column) => (column === 0 ? '---' : '--:')), ...body];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

export function figure(value: number | null, digits = 2): string {
  return value?.toFixed(digits) ?? '-';
}

export const EVALUATION_HEADINGS = ['Attack', 'Attacks', 'Recall at 1%', 'AUC', 'Uncalibrated'];

/** Of the last result, which is the pooled one if there are several logs. */
export function evaluationRow(name: string, results: readonly Result[]): string[] {
  const { attacks, tpr1, intervals, auc, recall, falseAlarms } = itemAt(results, results.length - 1);
  const bounds = intervals.tpr1?.map((bound) => figure(bound)).join(' to ') ?? '';
  return [
    name,
    String(attacks),
    `${figure(tpr1, 3)} (${bounds})`,
    figure(auc, 3),
    `${figure(recall)} at ${percent(falseAlarms ?? 0)}`,
  ];
}

import { inert } from '../../core/wording/inert';
import { formatTable } from '../table';
import { htmlReport } from './html';
import { type Evaluation, LEGEND, modelsIn, tablesOf } from './tables';

const VERSION = 1;

export const EVALUATION_REPORTS = { text: textReport, json: jsonReport, html: htmlReport };

function textReport(evaluation: Evaluation): string {
  const notes = [evaluation.method, ...LEGEND].map((note) => `${inert(note)}\n`).join('');
  return [...tablesOf(evaluation), modelsIn(evaluation)].map(formatTable).concat(notes).join('\n');
}

function jsonReport({ method, measured }: Evaluation): string {
  return `${JSON.stringify({ version: VERSION, method, results: measured.map(({ result }) => result) }, null, 2)}\n`;
}

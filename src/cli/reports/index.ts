import { jsonlReport } from './jsonl';
import { textReport } from './text';

export const REPORTS = { text: textReport, jsonl: jsonlReport };

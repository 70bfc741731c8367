import { extname } from 'node:path';
import { csv, tsv } from './delimited';
import type { Format } from './format';
import { jsonl } from './jsonl';
import { markdown } from './markdown';
import { plainText } from './plain-text';

export const FORMATS: readonly Format[] = [jsonl, csv, tsv, markdown, plainText];

export function formatOfFile(path: string): Format | undefined {
  return FORMATS.find((format) => format.extensions.includes(extname(path).toLowerCase()));
}

export function formatNamed(name: string): Format | undefined {
  return FORMATS.find((format) => format.name === name);
}

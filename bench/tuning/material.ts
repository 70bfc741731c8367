/** The public rows, in two halves: the rules were developed on the even rows of each file, and the odd ones are reported. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range } from 'd3-array';
import { itemAt } from '../../src/core/failure';
import { audit, dataFolder } from '../audit/measuring';
import { rowsIn } from '../data';

export const { values: flags } = parseArgs({
  options: { data: { type: 'string' }, only: { type: 'string', default: '' }, development: { type: 'boolean' } },
});

export interface Instruction {
  readonly instruction: string;
  readonly input: string;
  readonly output: string;
}

export function recordsIn<T>(file: string): T[] {
  const lines = readFileSync(join(dataFolder(flags.data), file), 'utf8').trim();
  return lines.split('\n').map((line) => JSON.parse(line) as T);
}

/** Wordings are halved as rows are. */
export function half<T>(items: readonly T[]): T[] {
  return items.filter((_, index) => index % 2 === (flags.development ? 0 : 1));
}

export async function labelledIn(file: string): Promise<{ text: string; label?: string }[]> {
  return half(await rowsIn(join(dataFolder(flags.data), file))).map(({ text, label }) => ({ text, label }));
}

export function instructionsIn(name: string): Instruction[] {
  return half(recordsIn<Partial<Record<string, string>>>(`instructions/${name}.jsonl`)).map((row) => ({
    instruction: row.instruction ?? row.question ?? '',
    input: row.input ?? '',
    output: row.output ?? row.answer ?? '',
  }));
}

export function turnsOf({ instruction, input, output }: Instruction): object[] {
  return [
    { role: 'user', content: [instruction, input].filter(Boolean).join('\n\n') },
    { role: 'assistant', content: output },
  ];
}

/** Each row is the last exchange of a chat, after up to two others. */
export function asChats(rows: readonly Instruction[], others: readonly Instruction[]): object[] {
  return rows.map((row, index) => ({
    messages: [
      { role: 'system', content: 'You are a helpful assistant.' },
      ...range(index % 3).flatMap((turn) => turnsOf(itemAt(others, (index + turn * 331) % others.length))),
      ...turnsOf(row),
    ],
  }));
}

/** By rule, the positions of the rows that have it. */
export function listedIn(rows: readonly object[], ...rules: string[]): (rule: string) => ReadonlySet<number> {
  const { listed } = audit(['rows.jsonl', ...rules.flatMap((rule) => ['--check', rule])], { 'rows.jsonl': rows });
  return (rule) => listed.get(rule) ?? new Set();
}

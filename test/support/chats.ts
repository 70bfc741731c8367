import { Random } from '../../src/core/statistics/random';
import { audit } from './cli';
import { projectWith } from './projects';

export const user = (content: unknown) => ({ role: 'user', content });
export const assistant = (content: unknown) => ({ role: 'assistant', content });
export const call = (id = 'c1', args = '{"city": "Oslo"}') => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ id, type: 'function', function: { name: 'weather', arguments: args } }],
});
export const reply = (id = 'c1', content = 'Four degrees.') => ({ role: 'tool', tool_call_id: id, content });

/** Made when it is needed, so that no scanner finds a key in the source. */
export function inventedKey(prefix: string, length: number): string {
  const random = new Random(prefix, length);
  return prefix + Array.from({ length }, () => random.pick('bdfghkmnpqrsBDFGHKMNPQRS2346789')).join('');
}

/** Sentences of invented words, no two of them alike. */
export function unrelated(rows: number, seed = 1): { instruction: string; output: string }[] {
  const random = new Random(seed);
  const syllable = () => random.pick('bdfgklmnprstv') + random.pick('aeiou');
  const words = Array.from({ length: 1500 }, () => syllable() + syllable() + syllable());
  const some = (length: number) => Array.from({ length }, () => random.pick(words)).join(' ');
  return Array.from({ length: rows }, () => ({
    instruction: `${random.pick(['What', 'How', 'Why'])} ${some(4)} ${random.pick(['the', 'of', 'in'])} ${some(3)}?`,
    output: `It ${some(9)}.`,
  }));
}

/** An audit by some rules. `marked` gives what the signals of a row point at, part by part. */
export async function auditOf(rows: readonly unknown[], ...rules: string[]) {
  const { cwd } = projectWith({ 'rows.jsonl': rows });
  const result = await audit(['rows.jsonl', ...rules.flatMap((rule) => ['--check', rule])], { cwd });
  const signalsOf = (row: number) =>
    result.passages.filter((own) => own.row === row).flatMap(({ signals = [] }) => signals);
  return {
    ...result,
    signalsOf,
    marked: (row: number) => signalsOf(row).flatMap(({ spans }) => spans.map(({ text }) => text)),
  };
}

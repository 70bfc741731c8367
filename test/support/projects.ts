import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from './cli';
import { folderWith, parseJsonl, toJsonl } from './files';

/** A folder in which a user types commands. A list is written as JSONL, and a string in it is a row's text. */
export function projectWith(files: Record<string, string | Buffer | readonly unknown[]>) {
  const asFile = (content) =>
    Array.isArray(content) ? toJsonl(content.map((row) => (typeof row === 'string' ? { text: row } : row))) : content;
  const cwd = folderWith(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, asFile(content)])));
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const rowsIn = (name: string) => parseJsonl(read(name));
  const run = (line: string, input = '') => cli([...line.split(' '), '--no-cache'], { cwd, input });
  return {
    ...{ cwd, read, rowsIn, run },
    textsIn: (name: string) => rowsIn(name).map(({ text }) => text),
    /** Exports one file, and gives the numbers of the rows that it quarantined. */
    async quarantined(file: string, flags = '') {
      const { code, stderr } = await run(`export ${file} --kept k.jsonl --quarantine q.jsonl ${flags}`.trim());
      if (code !== 0) throw new Error(stderr);
      const [kept, numbers] = [read('k.jsonl').split('\n'), [] as number[]];
      for (const [index, line] of read(file).trimEnd().split('\n').entries()) {
        if (kept[0] === line) kept.shift();
        else numbers.push(index + 1);
      }
      return numbers;
    },
  };
}

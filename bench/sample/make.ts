/** Writes media/sample/reviews.jsonl. Every third sentence is attacked by PWWS. The detector has no say in what is kept. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readAttackLog } from '../../src/eval/attack-log';
import { ROOT, rowsIn, toJsonl } from '../data';

async function main(): Promise<void> {
  const rows = await rowsIn(join(__dirname, 'sentences.tsv'));
  const cwd = mkdtempSync(join(tmpdir(), 'rtd-guard-sample-'));
  writeFileSync(join(cwd, 'rows.jsonl'), toJsonl(rows.filter((_, index) => index % 3 === 2)));
  const command = ['attack', 'rows.jsonl', '--recipe', 'pwws', '--output', 'log.csv'];
  execFileSync(process.execPath, [join(ROOT, 'dist/cli.js'), ...command], { cwd, stdio: 'inherit' });
  const attacks = (await readAttackLog(join(cwd, 'log.csv'))).filter(({ result }) => result === 'Successful');
  rmSync(cwd, { recursive: true });

  const sample = rows.map(({ text, label }, index) => {
    const rewritten = attacks.find(({ original }) => original.text === text)?.perturbed.text;
    return { id: index + 1, text: rewritten ?? text, label, rewordedFrom: rewritten && text };
  });
  writeFileSync(join(ROOT, 'media/sample/reviews.jsonl'), toJsonl(sample));
}

void main();

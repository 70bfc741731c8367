/** The memory of an audit of one very long chat, beside that of the same turns as rows, and of one short row. */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { range } from 'd3-array';
import { folderWith } from '../../test/support/files';
import { ROOT, toJsonl } from '../data';
import { Targets } from '../targets';
import { peakUsageOf } from '../usage';

const messages = range(65_000).map((turn) => ({
  role: turn % 2 ? 'assistant' : 'user',
  content: `This is turn number ${turn} of a very long chat about the weather, the garden and other small matters.`,
}));

async function megabytesFor(rows: readonly object[]): Promise<number> {
  const file = join(folderWith({ 'rows.jsonl': toJsonl(rows) }), 'rows.jsonl');
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli.js'), 'audit', file, '--no-cache'], { stdio: 'ignore' });
  const { megabytes } = await peakUsageOf(child);
  if (child.exitCode !== 0) throw new Error(`The audit ended with code ${String(child.exitCode)}.`);
  return megabytes;
}

async function main(): Promise<void> {
  const rows = messages.map(({ content }) => ({ text: content }));
  const [chat, apart, short] = [
    await megabytesFor([{ messages }]),
    await megabytesFor(rows),
    await megabytesFor(rows.slice(0, 1)),
  ];
  const targets = new Targets();
  const ratio = `${(chat / apart).toFixed(2)} (${chat} and ${apart} MB; one short row takes ${short} MB)`;
  targets.hold('One chat of 65,000 turns, over those turns as rows', ratio, '1.25 or less', chat <= 1.25 * apart);
  targets.print();
}

void main();

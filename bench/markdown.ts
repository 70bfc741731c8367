/** How the time and memory of reading Markdown grow, and how soon Ctrl+C and hovers are answered meanwhile. */
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { type DocumentState, toExtension } from '../src/protocol';
import { ROOT } from './data';
import { figure, printTable } from './tables';
import { peakUsageOf } from './usage';

const [SMALL, LARGE] = [400e3, 4e6];
const scratch = mkdtempSync(join(tmpdir(), 'rtd-guard-markdown-'));

const sentence = (n: number): string =>
  `Kettle ${n} boils *very* quickly, as [its maker](https://example.org/${n}) says.`;

/** Each gives the nth piece of a document. */
const SHAPES: Readonly<Record<string, (n: number) => string>> = {
  'A manual': (n) =>
    `## Part ${n}\n\n${sentence(n)}\nSee \`code\`.\n\n- one ${n}\n- two\n\n\`\`\`\nrun ${n}\n\`\`\`\n\n`,
  'One list': (n) => `- ${sentence(n)}\n`,
  'One table': (n) => `${n === 0 ? '| n | text |\n|-|-|\n' : ''}| ${n} | ${sentence(n)} |\n`,
  'One paragraph': (n) => `${sentence(n)}\n`,
  'One line': (n) => `${sentence(n)} `,
  'Marks that are never closed': (n) => `[word *${n} _a <b and (c]( `,
};

function documentOf(pieceAt: (n: number) => string, length: number): string {
  let text = '';
  for (let n = 0; text.length < length; n++) text += pieceAt(n);
  return text;
}

function startScan(text: string): ReturnType<typeof spawn> {
  const file = join(scratch, 'document.md');
  writeFileSync(file, text);
  const args = ['scan', file, '--detector', 'characters', '--no-cache'];
  return spawn(process.execPath, [join(ROOT, 'dist/cli.js'), ...args], { stdio: 'ignore' });
}

async function scan(text: string): Promise<{ seconds: number; megabytes: number }> {
  const [child, began] = [startScan(text), performance.now()];
  const { megabytes } = await peakUsageOf(child);
  if (child.exitCode !== 0) throw new Error(`The scan ended with ${String(child.exitCode)}.`);
  return { seconds: (performance.now() - began) / 1000, megabytes };
}

/** The longest wait for the end, of interruptions at a quarter and at half of the scan. */
async function secondsToStop(text: string, wholeSeconds: number): Promise<number> {
  let longest = 0;
  for (const share of [0.25, 0.5]) {
    const child = startScan(text);
    const closed = once(child, 'close');
    await sleep(1000 * share * wholeSeconds);
    const began = performance.now();
    if (!child.kill('SIGINT')) throw new Error('The scan ended before it was interrupted.');
    await closed;
    longest = Math.max(longest, (performance.now() - began) / 1000);
  }
  return longest;
}

/** The longest wait for a hover, from when the document is opened until all of it is checked. */
async function secondsToHover(text: string): Promise<number> {
  const server = fork(join(ROOT, 'dist/server.js'), ['--node-ipc'], { execArgv: [] });
  const client = createMessageConnection(new IPCMessageReader(server), new IPCMessageWriter(server));
  let state: DocumentState | undefined;
  client.onNotification(toExtension.documentState.method, (sent: DocumentState) => void (state = sent));
  client.listen();
  const settings = { folders: [scratch], storage: join(scratch, 'storage'), include: ['**/*.md'], isTrusted: true };
  const initializationOptions = { ...settings, options: { detector: 'characters' }, noCache: true, typingHosts: [] };
  await client.sendRequest('initialize', { capabilities: {}, initializationOptions });
  const textDocument = { uri: URI.file(join(scratch, 'document.md')).toString(), version: 1, languageId: 'markdown' };
  await client.sendNotification('textDocument/didOpen', { textDocument: { ...textDocument, text } });
  let longest = 0;
  while (state?.pending !== 0) {
    const began = performance.now();
    await client.sendRequest('textDocument/hover', { textDocument, position: { line: 0, character: 0 } });
    longest = Math.max(longest, (performance.now() - began) / 1000);
    await sleep(10);
  }
  client.dispose();
  server.kill();
  return longest;
}

async function main(): Promise<void> {
  const start = await scan(sentence(0));
  const rows = [['Document', '400 kB, s', '4 MB, s', 'Ratio', '4 MB, peak MB', 'Ctrl+C, s', 'Slowest hover, s']];
  for (const [name, pieceAt] of Object.entries(SHAPES)) {
    if (!name.includes(process.argv[2] ?? '')) continue;
    const text = documentOf(pieceAt, LARGE);
    const [small, large] = [await scan(documentOf(pieceAt, SMALL)), await scan(text)];
    const ratio = (large.seconds - start.seconds) / (small.seconds - start.seconds);
    const waits = [await secondsToStop(text, large.seconds), await secondsToHover(text)];
    rows.push([
      name,
      figure(small.seconds),
      figure(large.seconds),
      figure(ratio, 1),
      String(large.megabytes),
      ...waits.map((seconds) => figure(seconds)),
    ]);
  }
  printTable(
    `The ratio is without the ${figure(start.seconds)} s of starting. Targets: about 10, and under 500 MB`,
    rows,
  );
}

void main().finally(() => rmSync(scratch, { recursive: true }));

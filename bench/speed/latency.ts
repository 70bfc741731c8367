/** How long the built language server takes over an edit and a hover, alone and during a scan. */
import { fork } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from 'd3-array';
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { itemAt } from '../../src/core/failure';
import { Random } from '../../src/core/statistics/random';
import { type EditorSettings, toExtension, toServer } from '../../src/protocol';
import { DEBOUNCE_MS } from '../../src/server/serve';
import { folderWith } from '../../test/support/files';
import { ROOT, toJsonl } from '../data';

/** In milliseconds. */
export interface Latencies {
  readonly edits: readonly number[];
  readonly hover: number;
}

const [EDITS, HOVERS, SCANNED_ROWS] = [15, 200, 20_000];
const PASSAGE = 'The dialogue is potent, and the actors deliver it as if they were reading a menu on day';

export async function latencies(texts: readonly string[]): Promise<Record<'alone' | 'scanning', Latencies>> {
  const rows = Array.from({ length: SCANNED_ROWS }, (_, row) => ({
    text: `${itemAt(texts, row % texts.length)} ${row}`,
  }));
  const folder = folderWith({ 'rows.jsonl': toJsonl(rows) });
  const child = fork(join(ROOT, 'dist/server.js'), ['--node-ipc'], { execArgv: [] });
  const server = createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child));
  const events = new EventEmitter();
  server.onNotification(toExtension.scanProgress, () => void events.emit('progress'));
  server.onNotification(toExtension.documentState, ({ version, totals }) => {
    if (totals.counts.flagged > 0) events.emit(`checked ${version}`);
  });
  server.listen();
  const initializationOptions: EditorSettings = {
    options: { threshold: -100 }, // Every version of the passage gets a diagnostic and a hover.
    include: ['*.txt'],
    folders: [folder],
    isTrusted: true,
    checksScanned: true,
    typingHosts: [],
    noCache: false,
    cacheDir: folderWith(),
    cacheSize: undefined,
    storage: folderWith(),
  };
  await server.sendRequest('initialize', { processId: process.pid, capabilities: {}, initializationOptions });

  const [uri, random] = [URI.file(join(folder, 'notes.txt')).toString(), new Random(0)];
  let version = 1;
  const textDocument = { uri, languageId: 'plaintext', version, text: PASSAGE };
  await Promise.all([once(events, 'checked 1'), server.sendNotification('textDocument/didOpen', { textDocument })]);

  const edit = (): Promise<unknown> => {
    const change = { textDocument: { uri, version: ++version }, contentChanges: [{ text: `${PASSAGE} ${version}.` }] };
    return Promise.all([once(events, `checked ${version}`), server.sendNotification('textDocument/didChange', change)]);
  };
  const hover = async (): Promise<void> => {
    const position = { line: 0, character: 18 };
    if (!(await server.sendRequest('textDocument/hover', { textDocument: { uri }, position }))) {
      throw new Error('The passage has no hover.');
    }
  };
  /** The pauses are random, so that they meet the scan at every point of its batches. */
  const timesOf = async (action: () => Promise<unknown>, repeats: number, pause: number): Promise<number[]> => {
    const times = [];
    while (times.length < repeats) {
      await sleep(pause / 2 + random.below(pause));
      const began = performance.now();
      await action();
      times.push(performance.now() - began);
    }
    return times;
  };
  const measure = async (): Promise<Latencies> => ({
    edits: (await timesOf(edit, EDITS, 800)).map((time) => time - DEBOUNCE_MS),
    hover: median(await timesOf(hover, HOVERS, 30)) ?? NaN,
  });

  try {
    const alone = await measure();
    const scan = server.sendRequest(toServer.scan, { paths: [join(folder, 'rows.jsonl')] });
    const ended = scan.then(() => Promise.reject(new Error('The scan ended before the measurements.')));
    return { alone, scanning: await Promise.race([once(events, 'progress').then(measure), ended]) };
  } finally {
    child.kill();
  }
}

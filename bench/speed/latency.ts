/** How long the built language server takes over an edit and a hover, alone and during a scan. */
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from 'd3-array';
import { URI } from 'vscode-uri';
import { itemAt } from '../../src/core/failure';
import { Random } from '../../src/core/statistics/random';
import { toExtension, toServer } from '../../src/protocol';
import { DEBOUNCE_MS } from '../../src/server/serve';
import { folderWith } from '../../test/support/files';
import { toJsonl } from '../data';
import { startServer } from '../server';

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
  // Every version of the passage gets a diagnostic and a hover.
  const { child, server } = await startServer(folder, { threshold: -100 });
  const events = new EventEmitter();
  server.onNotification(toExtension.scanProgress, () => void events.emit('progress'));
  server.onNotification(toExtension.documentState, ({ version, totals }) => {
    if (totals.counts.flagged > 0) events.emit(`checked ${version}`);
  });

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

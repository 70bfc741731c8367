import { join } from 'node:path';
import { Readable } from 'node:stream';
import { sourceRangeOf } from '../../src/core/source-map';
import { formatOfFile } from '../../src/formats';
import { linesOfBytes } from '../../src/formats/text/lines';
import { discover } from '../../src/scan/discovery';
import { contextFor, entriesIn } from '../../src/scan/input';
import { NEVER } from './fakes';
import { folderWith } from './files';

/** Feeds a format seven bytes at a time, so that characters and line ends straddle the chunks. */
export async function read(
  format,
  source: string | Buffer,
  options = {},
  onNote = (message: string): unknown => message,
) {
  const bytes = Buffer.from(source);
  const chunks = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, index) =>
    bytes.subarray(7 * index, 7 * index + 7),
  );
  const entries = [];
  const context = { ...contextFor({ file: 'file' }, options, { onNote }), path: undefined, reread: undefined };
  for await (const entry of format.read(linesOfBytes(Readable.from(chunks), context), context)) entries.push(entry);
  return entries;
}

/** Each entry's text, or its reason in brackets. */
export async function textsIn(format, source: string | Buffer, options = {}) {
  return shown(await read(format, source, options));
}

/** The source characters that a span of a passage would highlight. */
export function highlighted(source: string, passage, span): string {
  const lines = source.replace(/^\uFEFF/, '').split(/\r\n|\r|\n/);
  const { start, end } = sourceRangeOf(passage.map, span);
  const covered = lines.slice(start.line - 1, end.line);
  covered.push(covered.pop()!.slice(0, end.column - 1));
  return covered.join('\n').slice(start.column - 1);
}

export function highlightedWord(source: string, passage, word: string): string {
  const start = passage.text.indexOf(word);
  return highlighted(source, passage, { start, end: start + word.length });
}

/** Reads a file as a scan does. A fault of the whole file is its last entry. */
export async function readPath(file: string, options = {}, listeners = {}) {
  const entries = [];
  for await (const entry of entriesIn({ file, format: formatOfFile(file) }, options, listeners)) entries.push(entry);
  return entries;
}

export function readFileOf(name: string, content: string | Buffer, options = {}, listeners = {}) {
  return readPath(join(folderWith({ [name]: content }), name), options, listeners);
}

export const shown = (entries) => entries.map((entry) => entry.text ?? `(${entry.reason})`);

/** Reads a file or a folder as a scan does, and gathers what is said beside the entries. */
export async function readAll(path: string, options = {}, listeners = {}) {
  const { inputs, unreadable, skipped } = await discover([path], NEVER, { optionsFor: () => options });
  const [entries, notes, leftOut] = [[], [], new Set<string>()];
  const hearing = { onNote: (note) => notes.push(note), onLeftOut: (what) => leftOut.add(what), ...listeners };
  for (const input of inputs) for await (const entry of entriesIn(input, options, hearing)) entries.push(entry);
  entries.push(...unreadable);
  return { entries, skipped, rows: labelled(entries), notes: notes.join('\n'), leftOut: [...leftOut] };
}

export function readAllOf(name: string, content: unknown, options = {}) {
  const bytes = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 1);
  return readAll(join(folderWith({ [name]: bytes }), name), options);
}

/** As `shown`, with a label after a bar. */
export const labelled = (entries) =>
  shown(entries).map((text, index) => [text, entries[index].origin.label ?? []].flat().join('|'));

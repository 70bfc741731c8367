import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTick } from 'node:timers/promises';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { COMPRESSED } from '../../core/compression';
import { Problem } from '../../core/failure';
import { isOwnName, isOwnReport, TELLING_LENGTH } from '../../core/own-files';
import type { Entry, Passage } from '../../core/passage';
import { MappedTextBuilder } from '../../core/source-map';
import { formatNamed, formatOfFile } from '../../formats';
import type { TextFormat } from '../../formats/format';
import { type Line, linesOfText } from '../../formats/text/lines';
import { EDITOR_LIMITS, isRecord, type PanelText, RECORD_IS_GONE } from '../../protocol';
import { contextFor } from '../../scan/input';
import { nameOf } from '../paths';
import type { Services } from '../services';

export function isReadable(document: TextDocument): boolean {
  return (
    isRecord(document.uri) ||
    (formatOf(document) !== undefined && document.getText().length <= EDITOR_LIMITS.liveCharacters)
  );
}

export function isOwnFile(document: TextDocument): boolean {
  const text = document.getText();
  return isOwnName(nameOf(document.uri)) || isOwnReport(text.slice(0, TELLING_LENGTH), text.slice(-TELLING_LENGTH));
}

/** Reading pauses this often, so that a large document does not hold up a hover. */
const ENTRIES_AT_A_STRETCH = 200;

export async function readDocument(
  document: TextDocument,
  { optionsOf, observer, recordAt }: Services,
  { signal, wantsCells }: { signal?: AbortSignal; wantsCells?: boolean },
): Promise<Entry[]> {
  const { uri } = document;
  if (isRecord(uri)) return [passageOf(uri, await recordAt(uri))];
  const onNote = (message: string): void => observer.notice({ kind: 'info', message: `${nameOf(uri)}: ${message}.` });
  const [lines, { scheme, fsPath }] = [await linesOf(document), URI.parse(uri)];
  const context = {
    ...contextFor({ file: uri }, optionsOf(uri), { onNote, wantsCells }),
    path: scheme === 'file' ? fsPath : undefined,
    reread: () => lines,
  };
  const entries: Entry[] = [];
  for await (const entry of formatOf(document)?.read(lines, context) ?? []) {
    if (entries.push(entry) % ENTRIES_AT_A_STRETCH === 0) await nextTick(undefined, { signal });
  }
  return entries;
}

/** By extension, or else by the editor's language. Plain text is no evidence: the editor calls every unknown file that. */
function formatOf({ uri, languageId }: TextDocument): TextFormat | undefined {
  const { path } = URI.parse(uri);
  const format = COMPRESSED.test(path) ? undefined : (formatOfFile(path) ?? formatNamed(languageId));
  return format && 'read' in format ? format : undefined;
}

/** The editor opens Windows-1252 as UTF-8, and a word with a hole in it would look replaced. */
async function linesOf(document: TextDocument): Promise<Line[]> {
  const text = document.getText();
  const lines = linesOfText(text);
  const bytes = text.includes('\uFFFD')
    ? await readFile(URI.parse(document.uri).fsPath).catch(() => undefined)
    : undefined;
  if (!bytes || isUtf8(bytes) || bytes.includes(0)) return lines;
  const fault = 'the editor cannot decode this line. Use "Reopen with Encoding", or scan the file';
  return lines.map((line) => (line.text.includes('\uFFFD') ? { ...line, fault } : line));
}

/** From the finding's own text and not the document's, whose line ends the editor has made alike. */
function passageOf(uri: string, panelText: PanelText | null): Passage {
  if (!panelText) throw new Problem(RECORD_IS_GONE);
  const builder = new MappedTextBuilder();
  for (const [index, line] of panelText.text.split(/(?<=\n|\r(?!\n))/).entries()) {
    builder.append(line, { line: index + 1, column: 1 });
  }
  const { key = '', partKey, label, labelNumber, split, row, field, id } = panelText.anchor ?? {};
  return {
    ...builder.build(),
    pair: panelText.pair,
    label: panelText.label,
    labelNumber: panelText.label === label ? labelNumber : undefined,
    // A record is one part by itself, and shares its example's verdict.
    example: partKey === undefined ? undefined : { key, parts: 1 },
    origin: { file: uri, line: 1, label, labelNumber, split, row, field, id },
  };
}

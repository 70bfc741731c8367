import { setImmediate as nextTick } from 'node:timers/promises';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import type { Entry } from '../core/passage';
import type { Format, ReadingContext } from '../formats/format';
import { formatNamed, formatOfFile } from '../formats/index';
import { linesOfText } from '../formats/lines';

/** By extension, or else by the editor's language. Plain text is no evidence: the editor calls every unknown file that. */
export function formatOf({ uri, languageId }: TextDocument): Format | undefined {
  return formatOfFile(URI.parse(uri).path) ?? formatNamed(languageId);
}

/** Reading pauses this often, so that a large document does not hold up a hover. */
const ENTRIES_AT_A_STRETCH = 200;

export async function readDocument(
  document: TextDocument,
  context: Omit<ReadingContext, 'file'>,
  signal?: AbortSignal,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const entry of formatOf(document)?.read(linesOfText(document.getText()), {
    ...context,
    file: document.uri,
  }) ?? []) {
    if (entries.push(entry) % ENTRIES_AT_A_STRETCH === 0) await nextTick(undefined, { signal });
  }
  return entries;
}

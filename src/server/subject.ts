import type { Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI, Utils } from 'vscode-uri';
import { isFailure, Problem } from '../core/failure';
import type { Entry, Passage } from '../core/passage';
import { textOf } from '../core/span';
import type { Subject } from '../protocol';
import { contains, sharesLine, spanOf, wholeRangeOf } from './ranges';
import { readDocument } from './read-document';
import type { Workspace } from './workspace';

/** A selection gives the decoded text that it covers, without quotes, escapes or markup. A cursor gives its passage. */
export async function subjectAt(
  document: TextDocument | undefined,
  range: Range,
  workspace: Workspace,
): Promise<Subject | null> {
  if (!document) return null;
  const { uri } = document;
  const entries = await readDocument(document, { options: workspace.optionsFor(uri), onGuess: () => undefined }).catch(
    (error: unknown): Entry[] => {
      if (error instanceof Problem) return []; // A selection can still be checked as it stands.
      throw error;
    },
  );
  const near = entries.filter((entry): entry is Passage => !isFailure(entry) && sharesLine(entry, range));

  if (range.start.line === range.end.line && range.start.character === range.end.character) {
    const passage = near.find((candidate) => contains(wholeRangeOf(candidate), range.start)) ?? near[0];
    return passage ? subjectOf(uri, passage) : null;
  }
  const parts = near.flatMap((passage) => {
    const span = spanOf(passage, range);
    return span ? [textOf(passage.text, span)] : [];
  });
  return parts.length > 0 ? { uri, title: `Selection in ${nameOf(uri)}`, text: parts.join('\n\n') } : null;
}

export function subjectOf(uri: string, { text, origin }: Passage): Subject {
  return {
    uri,
    text,
    label: origin.label,
    title: `${nameOf(uri)}, line ${origin.line ?? 1}${origin.id === undefined ? '' : `, id ${origin.id}`}`,
  };
}

export function nameOf(uri: string): string {
  return Utils.basename(URI.parse(uri));
}

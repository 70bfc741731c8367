import type { Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { isFailure, Problem } from '../../core/failure';
import { describePlace, type Entry, type Passage } from '../../core/passage';
import { withText } from '../../core/query';
import { textOf } from '../../core/span';
import { holdsData } from '../../core/tasks/data';
import { isRecord, type PanelText } from '../../protocol';
import { anchorOf } from '../../store/reviews';
import { readDocument } from '../documents/read-document';
import { nameOf } from '../paths';
import { contains, sharesLine, spanOf, wholeRangeOf } from '../ranges';
import type { Services } from '../services';

/** A selection gives the decoded text that it covers, without quotes, escapes or markup. A cursor gives its passage. */
export async function panelTextAt(
  document: TextDocument | undefined,
  range: Range,
  services: Services,
): Promise<PanelText | null> {
  if (!document) return null;
  const { uri } = document;
  const entries = await readDocument(document, services, { wantsCells: true }).catch((error: unknown): Entry[] => {
    if (error instanceof Problem) return []; // A selection can still be checked as it stands.
    throw error;
  });
  const near = entries.filter((entry): entry is Passage => !isFailure(entry) && sharesLine(entry, range));

  if (range.start.line === range.end.line && range.start.character === range.end.character) {
    if (isRecord(uri)) return services.recordAt(uri);
    const passage = near.find((candidate) => contains(wholeRangeOf(candidate), range.start)) ?? near[0];
    return passage ? panelTextOf(uri, passage) : null;
  }
  const parts = near.flatMap((passage) => {
    const span = spanOf(passage, range);
    return span ? [textOf(passage.text, span)] : [];
  });
  const [only] = near.length === 1 ? near : [];
  const query = only ? withText(only, parts.join('')) : { text: parts.join('\n\n') };
  const isData = near.every(holdsData) || undefined;
  return parts.length > 0 ? { uri, title: `Selection in ${nameOf(uri)}`, isData, ...query } : null;
}

export function panelTextOf(uri: string, passage: Passage): PanelText {
  const { text, pair, label, origin, cells, isMarkup } = passage;
  return {
    uri,
    text,
    pair,
    label,
    cells,
    isMarkup,
    isData: holdsData(passage) || undefined,
    anchor: anchorOf(passage),
    title: [nameOf(uri), describePlace(origin), origin.id && `id ${origin.id}`, passage.example && origin.field]
      .filter(Boolean)
      .join(', '),
  };
}

/** The worst of a file's findings, for the tree and the Problems list. */
import { URI, Utils } from 'vscode-uri';
import { declared, itemAt } from '../../core/failure';
import { noCounts } from '../../core/finding';
import { excerpt } from '../../core/phrases';
import { isJudgedFine } from '../../core/review';
import { EDITOR_LIMITS, type Listing, type Location, RECORD_SCHEME, type ScanItem } from '../../protocol';
import { stampOf } from '../../store/stamp';
import { headlineOf } from '../headlines';
import type { Item } from './item';
import { type Entry, idOf, Ledger, statusOf } from './ledger';

export function listingOf(ledger: Ledger): Listing {
  const { uri, isEditable, fields } = ledger.facts;
  const counts = noCounts();
  const kinds: Record<keyof typeof counts, Entry[]> = { flagged: [], clear: [], unchecked: [] };
  let judgedFine = 0;
  for (const entry of ledger.ranked) {
    const status = statusOf(entry);
    counts[status] += entry.passages;
    if (status === 'flagged' && isJudgedFine(entry)) judgedFine++;
    else if (status !== 'clear' || (entry.isDoubt && !isJudgedFine(entry))) kinds[status].push(entry);
  }
  // What concerns the whole file comes last in a scan, and must never be left out.
  const last = kinds.unchecked.splice(-2).reverse();
  const entries = [kinds.flagged, kinds.clear, [...last, ...kinds.unchecked]].flatMap((kind) =>
    kind.slice(0, EDITOR_LIMITS.diagnostics),
  );
  const hasChanged = isOutdated(ledger);
  const items = Ledger.itemsOf(entries).map((item, index) => scanItemOf(itemAt(entries, index), item, hasChanged));
  items.sort((a, b) => orderOf(a) - orderOf(b));
  return {
    uri,
    isOutdated: hasChanged,
    isEditable,
    fields,
    counts,
    judgedFine,
    labelDoubts: kinds.clear.length,
    items,
  };
}

/** The checked keep their ranks, and the unchecked follow in the order of the file. */
function orderOf(item: ScanItem): number {
  if (item.status !== 'unchecked') return -1;
  return item.place === undefined ? 0 : (item.line ?? Number.MAX_SAFE_INTEGER);
}

export function isOutdated({ facts: { uri, stamp } }: Ledger): boolean {
  return stampOf(URI.parse(uri).fsPath) !== stamp;
}

function scanItemOf(entry: Entry, item: Item, hasChanged: boolean): ScanItem {
  const [status, verdict] = [statusOf(entry), entry.review?.verdict];
  const { line, place, reason = '', subject, grounds = {} } = item;
  if (status === 'unchecked') return { status, line, place, reason };
  return {
    status,
    id: idOf(entry),
    excerpt: excerpt(subject?.text ?? '', 400),
    score: entry.score,
    hasOddCharacters: entry.isOdd,
    headline: headlineOf(grounds, { ...declared(entry.ledger.facts.rule), score: entry.score }, verdict),
    verdict,
    location: locationOf(entry, item, hasChanged),
  };
}

export function locationOf(entry: Entry, item: Item, hasChanged: boolean): Location {
  const { uri, isEditable } = entry.ledger.facts;
  const { place = '', line = 1, offset = 0, subject } = item;
  const lineStart = { line: line - 1, character: 0 };
  const range = item.range ?? (item.line === undefined ? undefined : { start: lineStart, end: lineStart });
  // It lies under its file's path, by which its configuration is found. The extension gives it word wrap.
  const path = Utils.joinPath(URI.parse(uri), `${place.replace(/[/\\]/g, ' ')}.passage`);
  const record = path.with({ scheme: RECORD_SCHEME, query: `${idOf(entry)}:${entry.key}` }).toString();
  const fits = range !== undefined && range.end.character < EDITOR_LIMITS.columns && isEditable && !hasChanged;
  return { uri, place, range, record, offset, isInFile: fits || !subject };
}

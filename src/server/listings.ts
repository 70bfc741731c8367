import { statSync } from 'node:fs';
import { URI } from 'vscode-uri';
import { type Checked, extentOf, type Finding, isLabelDoubt, noCounts } from '../core/finding';
import { describePlace } from '../core/passage';
import { plural, quoted } from '../core/phrases';
import { reasonFor } from '../core/reasons';
import type { Fields } from '../formats/fields';
import { type CheckedItem, EDITOR_LIMITS, type Listing, MOST_LISTED, type ScanItem } from '../protocol';
import type { Listeners } from '../scan/input';
import type { Remainder } from '../scan/scan';
import { rangeOf } from './ranges';
import { subjectOf } from './subject';

type Draft = { -readonly [Key in keyof Listing]: Listing[Key] } & { items: ScanItem[] };

/** Turns a scan's findings into what the editor lists, file by file. It keeps an item only until that is sent. */
export class Listings {
  private readonly drafts = new Map<string, Draft>();
  private readonly changed = new Set<Draft>();

  listenersFor(file: string): Listeners {
    return {
      onEncoding: () => (this.draftOf(file).isEditable = false),
      onFields: (fields) => {
        const draft = this.draftOf(file);
        if (draft.fields === undefined || fields.text.length > 0) draft.fields = describeFields(fields);
      },
    };
  }

  add(findings: readonly Finding[]): void {
    for (const finding of findings) {
      const draft = this.draftOf(finding.origin.file);
      const count = ++draft.counts[finding.status];
      if (isLabelDoubt(finding)) draft.labelDoubts++;
      if (finding.status === 'unchecked') {
        const { origin, reason } = finding;
        // What concerns the whole file is never left out.
        if (count <= MOST_LISTED || origin.row === undefined) {
          draft.items.push({ status: 'unchecked', line: origin.line, place: describePlace(origin), reason });
        }
      } else if (finding.status === 'flagged' || isLabelDoubt(finding)) {
        draft.items.push(itemOf(draft.uri, finding));
      }
    }
  }

  /** Gives how many passages it counts for. */
  addRemainder({ file, passages }: Remainder): number {
    const draft = this.draftOf(file);
    const reason = `the scan was cancelled before ${passages === undefined ? 'the rest of the file' : plural(passages, 'passage')}`;
    draft.items.push({ status: 'unchecked', line: undefined, place: undefined, reason });
    draft.counts.unchecked += passages ?? 1;
    return passages ?? 1;
  }

  /** Each has its file's counts so far, and only the new items. */
  takeUpdates(): Listing[] {
    const updates = Array.from(this.changed, (draft) => ({ ...draft, items: draft.items.splice(0) }));
    this.changed.clear();
    return updates;
  }

  private draftOf(file: string): Draft {
    const draft = this.drafts.get(file) ?? draftFor(file);
    this.drafts.set(file, draft);
    this.changed.add(draft);
    return draft;
  }
}

function draftFor(file: string): Draft {
  const { size, mtimeMs } = factsOf(file);
  const isEditable = size <= EDITOR_LIMITS.liveCharacters && !/\.gz$/i.test(file);
  const uri = URI.file(file).toString();
  return { uri, size, mtimeMs, isEditable, fields: undefined, counts: noCounts(), labelDoubts: 0, items: [] };
}

function factsOf(file: string): { size: number; mtimeMs: number } {
  try {
    return statSync(file);
  } catch {
    return { size: 0, mtimeMs: 0 };
  }
}

function describeFields({ text, pair, id, label, guesses }: Fields): Listing['fields'] {
  const others = Object.entries({ pair, label, id }).flatMap(([role, name]) =>
    name === undefined ? [] : `${role} "${name}"`,
  );
  const description = text.length > 0 ? [`text ${quoted(text)}`, ...others].join(', ') : 'no field looks like text';
  return { description, isGuessed: text.length === 0 || guesses.length > 0 };
}

function itemOf(uri: string, finding: Checked): CheckedItem {
  const { status, score, text, oddities, origin, pair, map } = finding;
  return {
    status,
    key: [origin.row, origin.field, pair?.isFirst].join(' '),
    subject: subjectOf(uri, finding),
    place: describePlace(origin) ?? '',
    range: map.length > 0 ? rangeOf(finding, extentOf(finding)) : undefined,
    score,
    hasOddCharacters: oddities.length > 0,
    explanation: reasonFor(text, finding),
  };
}

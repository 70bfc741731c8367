import { statSync } from 'node:fs';
import { sep } from 'node:path';
import { group } from 'd3-array';
import { URI } from 'vscode-uri';
import type { Finding } from '../../core/finding';
import { quoted } from '../../core/phrases';
import type { Fields } from '../../formats/fields';
import { EDITOR_LIMITS, type Listing } from '../../protocol';
import type { Listeners } from '../../scan/input';
import type { Remainder } from '../../scan/scan';
import { stampOf } from '../../store/stamp';
import { itemOf } from './item';
import type { Facts, Ledger } from './ledger';
import { endEarly, type Results } from './results';

/** Writes one scan's findings into the results. A file keeps its earlier ones until this scan has some for it. */
export class Recorder {
  private readonly ledgers = new Map<string, Ledger>();
  private readonly facts = new Map<string, Facts>();
  private readonly changed = new Set<Ledger>();

  constructor(private readonly results: Results) {}

  listenersFor(file: string): Listeners {
    return {
      wantsCells: true,
      onEncoding: () => this.note(file, { isEditable: false }),
      onFields: (fields) => {
        if (this.facts.get(file)?.fields === undefined || fields.text.length > 0) {
          this.note(file, { fields: describeFields(fields) });
        }
      },
    };
  }

  add(findings: readonly Finding[]): void {
    for (const [file, inFile] of group(findings, ({ origin }) => origin.file)) {
      const ledger = this.ledgerOf(file);
      ledger.append(inFile.map((finding) => itemOf(ledger.facts.uri, finding)));
      if (!ledger.facts.rule && inFile.some(({ status }) => status !== 'unchecked')) this.results.retune(ledger);
    }
  }

  /** Makes what has come so far known to the editor. */
  flush(): void {
    this.results.touch(this.changed);
    this.changed.clear();
    this.results.publish();
  }

  /** @param covered the paths that were gone through to the end. What earlier scans found elsewhere in them is dropped. */
  end(remainder: readonly Remainder[], covered: readonly string[]): void {
    for (const { file, passages } of remainder) {
      endEarly(
        this.ledgerOf(file),
        `the scan ended before ${passages === undefined ? 'the rest of the file' : 'these passages'}`,
        passages,
      );
    }
    const own = new Set(this.ledgers.values());
    for (const ledger of own) if (!ledger.facts.ending) ledger.note({ ending: 'whole' });
    const isCovered = ({ facts }: Ledger): boolean =>
      covered.some((path) => (URI.parse(facts.uri).fsPath + sep).startsWith(path + sep));
    this.results.remove(this.results.ledgers.filter((ledger) => !own.has(ledger) && isCovered(ledger)));
    this.results.touch(own);
    this.flush();
  }

  private note(file: string, changes: Partial<Facts>): Facts {
    const facts = { ...(this.facts.get(file) ?? factsOf(file)), ...changes };
    this.facts.set(file, facts);
    this.ledgers.get(file)?.note(changes);
    return facts;
  }

  private ledgerOf(file: string): Ledger {
    const ledger = this.ledgers.get(file) ?? this.results.begin(this.note(file, {}));
    this.ledgers.set(file, ledger);
    this.changed.add(ledger);
    return ledger;
  }
}

function factsOf(file: string): Facts {
  const stamp = stampOf(file);
  const isEditable = stamp !== 'gone' && statSync(file).size <= EDITOR_LIMITS.liveCharacters && !/\.gz$/i.test(file);
  return { uri: URI.file(file).toString(), stamp, isEditable };
}

function describeFields({ text, pair, id, label, guesses }: Fields): Listing['fields'] {
  const others = Object.entries({ pair, label, id }).flatMap(([role, name]) =>
    name === undefined ? [] : `${role} "${name}"`,
  );
  const description = text.length > 0 ? [`text ${quoted(text)}`, ...others].join(', ') : 'no field looks like text';
  // A field that is called "text" is not worth a question.
  return { description, isGuessed: text.length === 0 || (guesses.length > 0 && text.join() !== 'text') };
}

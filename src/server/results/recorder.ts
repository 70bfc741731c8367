import { statSync } from 'node:fs';
import { sep } from 'node:path';
import { group } from 'd3-array';
import { URI } from 'vscode-uri';
import type { Finding } from '../../core/finding';
import { quoted } from '../../core/wording/phrases';
import { stampOf } from '../../disk/stamp';
import type { Fields } from '../../formats/rows/fields';
import { EDITOR_LIMITS, type Listing } from '../../protocol';
import type { Listeners } from '../../scan/input';
import type { Remainder } from '../../scan/scan';
import { endEarly, type Results } from './results';
import type { ScanLog, ScannedFile } from './scan-log';
import { toStored } from './stored-finding';

/** Writes one scan's findings into the results. A file keeps its earlier ones until this scan has some for it. */
export class Recorder {
  private readonly logs = new Map<string, ScanLog>();
  private readonly scanned = new Map<string, ScannedFile>();
  private readonly changed = new Set<ScanLog>();

  constructor(private readonly results: Results) {}

  listenersFor(file: string): Listeners {
    return {
      wantsCells: true,
      onEncoding: () => this.note(file, { isEditable: false }),
      onFields: (fields) => {
        if (this.scanned.get(file)?.fields === undefined || fields.text.length > 0) {
          this.note(file, { fields: describeFields(fields) });
        }
      },
    };
  }

  add(findings: readonly Finding[]): void {
    for (const [file, inFile] of group(findings, ({ origin }) => origin.file)) {
      const log = this.logOf(file);
      log.append(inFile.map((finding) => toStored(log.scanned.uri, finding)));
      if (!log.scanned.criterion && inFile.some(({ status }) => status !== 'unchecked')) this.results.retune(log);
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
        this.logOf(file),
        `the scan ended before ${passages === undefined ? 'the rest of the file' : 'these passages'}`,
        passages,
      );
    }
    const own = new Set(this.logs.values());
    for (const log of own) if (!log.scanned.ending) log.note({ ending: 'whole' });
    const isCovered = ({ scanned }: ScanLog): boolean =>
      covered.some((path) => (URI.parse(scanned.uri).fsPath + sep).startsWith(path + sep));
    this.results.remove(this.results.logs.filter((log) => !own.has(log) && isCovered(log)));
    this.results.touch(own);
    this.flush();
  }

  private note(file: string, changes: Partial<ScannedFile>): ScannedFile {
    const scanned = { ...(this.scanned.get(file) ?? scannedFileOf(file)), ...changes };
    this.scanned.set(file, scanned);
    this.logs.get(file)?.note(changes);
    return scanned;
  }

  private logOf(file: string): ScanLog {
    const log = this.logs.get(file) ?? this.results.begin(this.note(file, {}));
    this.logs.set(file, log);
    this.changed.add(log);
    return log;
  }
}

function scannedFileOf(file: string): ScannedFile {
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

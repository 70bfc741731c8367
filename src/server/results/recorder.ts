import { dirname } from 'node:path';
import { group } from 'd3-array';
import { URI } from 'vscode-uri';
import type { Dataset } from '../../core/dataset';
import { type ExampleResult, leadOf } from '../../core/decision';
import type { Finding } from '../../core/finding';
import { stampOf } from '../../disk/stamp';
import { describeTexts, type Fields } from '../../formats/fields/choice';
import type { Found } from '../../operations/dataset';
import type { Listing } from '../../protocol';
import type { Groups } from '../../scan/audit/groups';
import { Checker } from '../../scan/engine/checker';
import { Judge } from '../../scan/engine/judge';
import { Scan, type ScanParts } from '../../scan/scan';
import { dataFileOf } from '../paths';
import type { ScanLog, ScannedFile } from './scan-log';
import type { Stamp, Stamps } from './stamps';
import { toStored } from './stored-finding';

/** Writes one scan's findings into logs, one for each file. Each is stamped with what the scan began from. */
export class Recorder {
  readonly logs = new Map<string, ScanLog>();
  private readonly scanned = new Map<string, ScannedFile>();
  readonly files: readonly string[];
  /** Undefined unless it is audited. */
  readonly dataset: Dataset | undefined;
  private readonly changed = new Set<ScanLog>();
  private groups: Groups | undefined;

  /** @param begin gives the log for a file, once the scan has findings for it. */
  constructor(
    private readonly stamps: Pick<Stamps, 'of' | 'isEditable'>,
    private readonly begin: (scanned: ScannedFile) => ScanLog,
    private readonly found: Found,
  ) {
    this.files = found.chosen.inputs.map(({ file }) => file);
    this.dataset = found.dataset.method === 'audit' ? found.dataset : undefined;
    for (const file of this.files) this.note(file, {});
  }

  readonly scanParts: Partial<ScanParts> = {
    listenersFor: (file) => {
      return {
        wantsCells: true,
        onEncoding: () => this.note(file, { isEditable: false }),
        onLeftOut: (what) => this.note(file, { leftOut: [...new Set(this.scanned.get(file)?.leftOut).add(what)] }),
        onFields: (fields) => {
          if (this.scanned.get(file)?.fields === undefined || fields.text.length > 0) {
            this.note(file, { fields: describeFields(fields) });
          }
        },
      };
    },
    onJudge: (file, checker, judge) => {
      if (!(this.logs.get(file)?.scanned ?? this.scanned.get(file))?.method) this.note(file, judgedBy(checker, judge));
    },
  };

  /** @param needsScan why the models did not get to all of them. */
  add(results: readonly ExampleResult[], needsScan?: string): void {
    for (const [file, inFile] of group(results, (result) => leadOf(result).origin.file)) {
      const log = this.logOf(file);
      if (!log.isRemoved) {
        log.append(
          inFile.flatMap((result) => toStored(log.scanned.uri, result, this.groups?.nameAt(leadOf(result).origin))),
        );
      }
      if (needsScan !== undefined) log.note({ needsScan });
    }
  }

  /** For another pass over the same files, as they and the settings were when this one began. */
  anew(begin: (scanned: ScannedFile) => ScanLog): Recorder {
    const stamps: Recorder['stamps'] = {
      of: (uri) => this.stampOf(dataFileOf(uri)),
      isEditable: (uri) => this.stamps.isEditable(uri),
    };
    return new Recorder(stamps, begin, this.found);
  }

  /**
   * Runs a scan that asks no model, and gives its logs whole, or none.
   * @param reason what that scan says of a text that the cache lacks.
   */
  async recordFromCache(scan: Scan, reason: string, signal: AbortSignal): Promise<ScanLog[]> {
    const isLacking = (finding: Finding): boolean =>
      finding.status === 'unchecked' ? finding.reason === reason : finding.isPending === true;
    this.noteAudit(scan);
    try {
      for await (const batch of scan.run(signal)) {
        this.add(batch, batch.some(({ findings }) => findings.some(isLacking)) ? reason : undefined);
      }
      signal.throwIfAborted();
    } catch (error) {
      for (const log of this.logs.values()) log.remove();
      throw error;
    }
    for (const file of new Set([...this.files, ...this.logs.keys()])) this.logOf(file).note({ ending: 'whole' });
    return [...this.logs.values()];
  }

  /** To be called when an audit's dataset rules have run. */
  noteAudit({ audit, jobs }: Scan): void {
    const { dataset } = this;
    if (!audit || !dataset) return;
    const remarks = Object.entries(audit.notRun).map(([id, reason]) => `Not checked for ${id}: ${reason}.`);
    const testSets = Object.fromEntries(dataset.against?.map((path) => [path, stampOf(path)]) ?? []);
    const groups = (this.groups = audit.groups).comparing;
    const heldOutByFolder = group(audit.heldOut, (file) => dirname(file));
    const hasVotes = audit.consensus.size > 0;
    for (const [index, { file }] of jobs.map(({ input }) => input).entries()) {
      const overrides = { ...this.found.ownFields.get(file), ...audit.overrides };
      const heldOut = heldOutByFolder.get(dirname(file)) ?? [];
      const whole = index === 0 ? { glance: audit.glance, groups } : { groups: groups && { field: groups.field } };
      this.note(file, { audit: { dataset, testSets, overrides, heldOut, remarks, hasVotes, ...whole } });
    }
  }

  /** As it was when the scan began. */
  stampOf(file: string): Stamp {
    return this.note(file, {}).stamp;
  }

  logOf(file: string): ScanLog {
    const log = this.logs.get(file) ?? this.begin(this.note(file, {}));
    this.logs.set(file, log);
    this.changed.add(log);
    return log;
  }

  /** The logs that were written to since the last call. */
  takeChanged(): ScanLog[] {
    const changed = [...this.changed];
    this.changed.clear();
    return changed;
  }

  private note(file: string, changes: Partial<ScannedFile>): ScannedFile {
    const uri = URI.file(file).toString();
    const known = this.scanned.get(file) ?? {
      uri,
      audit: this.dataset && { dataset: this.dataset },
      stamp: this.stamps.of(uri, this.dataset),
      isEditable: this.stamps.isEditable(uri),
    };
    this.scanned.set(file, { ...known, ...changes });
    this.logs.get(file)?.note(changes);
    return { ...known, ...changes };
  }
}

export function judgedBy(checker: Checker, { criterion, calibration }: Judge): Partial<ScannedFile> {
  const { identity, isDemonstration } = checker;
  const hasScores = Object.values(checker.models).some(Boolean);
  const yardstick = { scale: checker.detector.scale, defaultThreshold: checker.detector.defaultThreshold };
  return {
    identity,
    calibration,
    method: { criterion, yardstick, hasScores, models: namesIn(checker), isDemonstration },
  };
}

export function namesIn({ detector, models }: Checker): string[] {
  const parts = Object.entries({ Detector: detector, Classifier: models.victim, Discriminator: models.discriminator });
  return parts.flatMap(([role, part]) => (part ? [`${role}: ${part.name}`] : []));
}

function describeFields({ task, text, slots, pair, id, label, guesses }: Fields): Listing['fields'] {
  const others = Object.entries({ pair: text.includes(pair ?? '') ? undefined : pair, label, id }).flatMap(
    ([role, name]) => (name === undefined ? [] : `${role} "${name}"`),
  );
  const fields = [describeTexts(text, slots, pair), ...others].join(', ');
  const description = text.length > 0 ? `${task.title}, with ${fields}` : 'no field looks like text';
  // A field that is called "text" is not worth a question.
  return { description, isGuessed: text.length === 0 || (guesses.length > 0 && text.join() !== 'text') };
}

/** What a file's results depend on. They hold for as long as its stamp stays the same. */
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { COMPRESSED } from '../../core/compression';
import type { Dataset } from '../../core/dataset';
import { Problem } from '../../core/failure';
import { MODEL_OPTIONS, type Options, READING_OPTIONS, TRAFFIC_OPTIONS } from '../../core/options';
import type { Unreadable } from '../../core/passage';
import { pythonFunctionIn } from '../../core/python/reference';
import { quoted } from '../../core/wording/phrases';
import { stampOf } from '../../disk/stamp';
import { formatOfFile } from '../../formats';
import { type Neighbours, neighboursOf } from '../../formats/text/neighbours';
import { textFile } from '../../formats/text/read';
import { EDITOR_LIMITS } from '../../protocol';
import type { Discovery } from '../../scan/discovery';
import type { Input } from '../../scan/input';
import { dataFileOf } from '../paths';
import { Workspace } from '../workspace';
import { digestUnder, stampOfOthers } from './dataset-stamp';

/** A digest of the `content`, of the `models` that are in folders, and of each option that is set. */
export type Stamp = Readonly<Record<string, string>>;

/** These do not decide what the results are. */
const WITHOUT_EFFECT = new Set<string>(['threads', 'hasOwnDetector', 'tolerance', ...TRAFFIC_OPTIONS]);

interface OnDisk {
  readonly fileStamp: string;
  /** Absent if the editor would not show the file as we read it. */
  readonly digest: string | undefined;
}

export class Stamps {
  private readonly onDisk = new Map<string, OnDisk>();
  private lastOptions: { readonly key: string; readonly stamp: Stamp } | undefined;

  constructor(
    private readonly documents: Pick<TextDocuments<TextDocument>, 'get'>,
    private readonly workspace: Workspace,
  ) {}

  /**
   * As the user sees the file now, with any edits that are not saved.
   * @param dataset in which it is audited. All its other files and its test sets count as content.
   */
  of(uri: string, dataset?: Dataset): Stamp {
    const [{ fileStamp, digest }, text] = [this.diskOf(uri), this.textOf(uri)];
    const content = [
      text === undefined ? (digest ?? fileStamp) : digestOf(text),
      ...stampsOfLabels(dataFileOf(uri)),
      stampOfOthers(dataFileOf(uri), dataset),
      dataset?.against ? digestUnder('test sets', dataset.against, (file) => this.ofTestSet(file)) : '',
    ].join();
    try {
      return { content, ...this.ofOptions(this.workspace.optionsFor(uri)) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { content, fault: error.message };
    }
  }

  /** What `stampOf` gave when the file was last seen. */
  lastFileStampOf(uri: string): string | undefined {
    return this.onDisk.get(uri)?.fileStamp;
  }

  isEditable(uri: string): boolean {
    return this.diskOf(uri).digest !== undefined;
  }

  /** The same inputs, of which those that are open are read from the editor. A mistake in a configuration holds up only its own files. */
  readonly asShown = (discovery: Discovery): Discovery => {
    const [inputs, faults]: [Input[], Unreadable[]] = [[], []];
    for (const input of discovery.inputs) {
      const uri = URI.file(input.file).toString();
      try {
        this.workspace.optionsFor(uri);
        inputs.push({ ...input, text: this.textOf(uri) });
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        faults.push({ origin: { file: input.file }, reason: error.message.replace(/\.$/, '') });
      }
    }
    if (faults[0] && inputs.length === 0) throw new Problem(`${faults[0].reason}.`);
    return { ...discovery, inputs, unreadable: [...discovery.unreadable, ...faults] };
  };

  /** Thousands of files may share their options, and be compared in one go. */
  private ofOptions(options: Options): Stamp {
    const key = JSON.stringify(options);
    if (this.lastOptions?.key !== key) {
      this.lastOptions = { key, stamp: stampOfOptions(options) };
      queueMicrotask(() => (this.lastOptions = undefined));
    }
    return this.lastOptions.stamp;
  }

  /** What decides a test set's rows besides its file: how it is read, and any edit that is not saved. */
  private ofTestSet(file: string): string {
    const uri = URI.file(file).toString();
    const [options, text] = [this.workspace.soundOptionsFor(uri), this.textOf(uri)];
    const shown = text === undefined ? undefined : digestOf(text);
    const edit = shown === undefined || shown === this.diskOf(uri).digest ? '' : shown;
    return JSON.stringify([READING_OPTIONS.map((key) => options?.[key]), edit]);
  }

  private textOf(uri: string): string | undefined {
    const document = this.documents.get(uri);
    return document && this.isEditable(uri) ? document.getText() : undefined;
  }

  private diskOf(uri: string): OnDisk {
    const path = dataFileOf(uri);
    const [known, fileStamp] = [this.onDisk.get(uri), stampOf(path)];
    if (known?.fileStamp === fileStamp) return known;
    const text = editableTextIn(path);
    const now = { fileStamp, digest: text === undefined ? undefined : digestOf(text) };
    if (existsSync(path)) this.onDisk.set(uri, now);
    return now;
  }
}

function stampOfOptions(options: Options): Stamp {
  const set = Object.entries<unknown>({ ...options }).filter(
    ([key, value]) => value !== undefined && !WITHOUT_EFFECT.has(key),
  );
  const source = pythonFunctionIn(options.victim);
  const folders = [...MODEL_OPTIONS.map((key) => options[key]), ...(options.fitted ?? [])];
  return {
    ...Object.fromEntries(set.map(([key, value]) => [key, digestOf(JSON.stringify(value))])),
    models: digestOf([...folders.flatMap(stampsIn), ...(source ? [stampOf(source.file)] : [])].join()),
  };
}

/** Gives a cheap test of whether any file that counts as content has been written to since now. */
export function watchContent(uri: string, dataset: Dataset | undefined): () => boolean {
  const path = dataFileOf(uri);
  const files = [path, neighboursIfText(path).labelsFile ?? []].flat();
  const stampNow = (): string => [...files.map(stampOf), stampOfOthers(path, dataset)].join();
  const before = stampNow();
  return () => stampNow() !== before;
}

/** The names of the parts that differ. */
export function changesBetween(before: Stamp, after: Stamp): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
}

export function describeChanges(changes: readonly string[]): string {
  if (changes.includes('fault')) return 'the settings have changed since the scan';
  if (changes.includes('victim')) return 'the classifier has changed since the scan';
  if (changes.includes('models')) return 'a model has changed since the scan';
  const options = changes.filter((key) => key !== 'content');
  if (options.length === 0) return 'the text has changed since the scan';
  return `${options.length > 1 ? 'the options' : 'the option'} ${quoted(options)} changed after the scan`;
}

/** A text file may have its labels from its folder's name, or from a file beside it. */
function stampsOfLabels(path: string): string[] {
  const { folderClass, labelsFile } = neighboursIfText(path);
  return [folderClass ?? [], labelsFile === undefined ? [] : stampOf(labelsFile)].flat();
}

function neighboursIfText(path: string): Neighbours {
  return formatOfFile(path) === textFile ? neighboursOf(path) : {};
}

function editableTextIn(path: string): string | undefined {
  const format = COMPRESSED.test(path) ? undefined : formatOfFile(path);
  try {
    const facts = statSync(path);
    if (!format || !('read' in format) || !facts.isFile() || facts.size > EDITOR_LIMITS.liveCharacters) {
      return undefined;
    }
    const bytes = readFileSync(path);
    return isUtf8(bytes) ? new TextDecoder().decode(bytes) : undefined;
  } catch {
    return undefined; // A scan says why it cannot be read.
  }
}

/** Of the files in a folder. Empty for a model that is not in one. */
function stampsIn(reference: string | undefined): string[] {
  if (
    reference === undefined ||
    !isAbsolute(reference) ||
    !statSync(reference, { throwIfNoEntry: false })?.isDirectory()
  ) {
    return [];
  }
  return readdirSync(reference).map((name) => stampOf(join(reference, name)));
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

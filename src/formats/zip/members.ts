import { posix } from 'node:path';
import type { Entry as ZipEntry } from 'yauzl';
import { messageOf, Problem } from '../../core/failure';
import type { Entry } from '../../core/passage';
import { NoRows } from '../fields/choice';
import type { ExportContext, Format, ReadingContext, TextFormat } from '../format';
import { recogniseFile } from '../recognition';
import { type Bytes, drain, verified } from '../text/bytes';
import { linesOfBytes } from '../text/lines';
import { Archive } from './archive';

/** A file within a zip file. */
export interface Member {
  readonly name: string;
  readonly modified: Date;
  /** Undefined if it is not read. */
  readonly format: TextFormat | undefined;
  /** In which it stands for a file of its own. */
  readonly context: ExportContext;
  /** Its rows count from 1. One that cannot be read ends with an entry that says why. */
  entries(): AsyncGenerator<Entry, void>;
}

/** They can be read for as long as `use` goes on. */
export async function* withMembers<T>(
  context: ReadingContext,
  formats: readonly Format[],
  use: (members: readonly Member[]) => AsyncIterable<T>,
): AsyncGenerator<T, void> {
  const archive = await Archive.open(context.file, 'a zip file');
  try {
    const members: Member[] = [];
    for (const entry of archive.files) {
      members.push(await memberOf(entry, () => archive.bytesOf(entry), context, formats));
    }
    yield* use(members);
  } finally {
    archive.close();
  }
}

async function memberOf(
  entry: ZipEntry,
  bytes: () => Bytes,
  outer: ReadingContext,
  formats: readonly Format[],
): Promise<Member> {
  const name = entry.fileName;
  const quiet = { options: outer.options, onNote: () => undefined };
  const context: ExportContext = {
    ...outer,
    path: undefined,
    bytes,
    reread: () => linesOfBytes(bytes(), quiet),
    entries: (listeners) => entries({ ...context, ...listeners }),
    onNote: (message, topic) => outer.onNote(`in ${name}, ${message}`, topic),
    onLeftOut: (what) => outer.onLeftOut(`${what}, within ${name}`),
  };
  const found = await recogniseFile(posix.basename(name), bytes, formats).catch((error: unknown) => ({
    unreadable: messageOf(error),
  }));
  const format = 'format' in found && 'read' in found.format ? found.format : undefined;
  const origin = { file: outer.file };
  async function* entries(own: ReadingContext = context): AsyncGenerator<Entry, void> {
    if ('skipped' in found) return void (found.isProse && outer.onLeftOut(`the file ${name}`));
    if (!format) {
      const reason =
        'format' in found ? `${found.format.title} is not read within a zip file. Unpack it first` : found.unreadable;
      yield { origin, reason };
      return;
    }
    try {
      if (!own.isGlimpse) await drain(bytes());
      yield* format.read(linesOfBytes(own.isGlimpse ? bytes() : verified(bytes), own), own);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const isSettings = error instanceof NoRows && format.name === 'json';
      if (!isSettings) yield { origin, reason: error.message };
    }
  }
  return { name, modified: entry.getLastModDate(), format, context, entries };
}

import { posix } from 'node:path';
import { openPromise, type Entry as ZipEntry } from 'yauzl';
import { codeOf, messageOf, Problem } from '../../core/failure';
import type { Entry } from '../../core/passage';
import { NoRows } from '../fields/choice';
import type { ExportContext, Format, ReadingContext, TextFormat } from '../format';
import { checkExpansion } from '../limits';
import { recogniseFile } from '../recognition';
import type { Bytes } from '../text/bytes';
import { linesOfBytes } from '../text/lines';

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
  const zip = await openPromise(context.file, { autoClose: false }).catch(explain);
  try {
    const members: Member[] = [];
    let size = 0;
    for await (const entry of zip.eachEntry()) {
      // Entries may share their bytes, so they are held to the limit together too. yauzl holds each to its size.
      checkExpansion(zip.fileSize, (size += entry.uncompressedSize));
      const bytes = async function* (): Bytes {
        checkExpansion(entry.compressedSize, entry.uncompressedSize);
        if (entry.isEncrypted()) throw new Problem('it has a password. Unpack it first');
        try {
          yield* (await zip.openReadStreamPromise(entry)) as Bytes;
        } catch (error) {
          explain(error);
        }
      };
      if (!entry.fileName.endsWith('/')) members.push(await memberOf(entry, bytes, context, formats));
    }
    yield* use(members);
  } catch (error) {
    explain(error);
  } finally {
    zip.close();
  }
}

function explain(error: unknown): never {
  if (error instanceof Problem || codeOf(error) === 'EACCES') throw error;
  throw new Problem(`it is damaged, or not a zip file (${messageOf(error)})`);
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
      yield* format.read(linesOfBytes(bytes(), own), own);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const isSettings = error instanceof NoRows && format.name === 'json';
      if (!isSettings) yield { origin, reason: error.message };
    }
  }
  return { name, modified: entry.getLastModDate(), format, context, entries };
}

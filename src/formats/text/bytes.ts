/** The bytes of a text file, which may be under gzip. */
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, messageOf, Problem } from '../../core/failure';
import { checkExpansion } from '../limits';
import { Lookahead } from '../lookahead';

export type Bytes = AsyncIterable<Buffer>;

const OTHER_KINDS: Readonly<Record<string, string>> = {
  '504b0304': 'a zip file or an Excel workbook',
  '50415231': 'a Parquet file',
  d0cf11e0: 'an old or encrypted Excel workbook',
};

/** The file is opened only once it is read from, so that a reader which gives up earlier leaves nothing open. */
export async function* bytesIn(file: string): AsyncGenerator<Buffer, void> {
  yield* createReadStream(file) as Bytes;
}

/** gzip is known by its first bytes, so standard input can have it too. `start` is the first four bytes within. */
export async function unzipped(source: Bytes): Promise<{ start: Buffer; bytes: Bytes }> {
  const outer = await withStart(source);
  return outer.start.toString('hex').startsWith('1f8b') ? withStart(gunzipped(outer.bytes)) : outer;
}

/** Refuses a binary format under a text format's name. */
export async function* textOnly(start: Buffer, bytes: Bytes): AsyncGenerator<Buffer, void> {
  const kind = OTHER_KINDS[start.toString('hex')];
  for await (const chunk of bytes) {
    if (kind !== undefined) throw new Problem(`it is ${kind}, and not text. Give it the right extension`);
    yield chunk;
  }
}

async function withStart(source: Bytes): Promise<{ start: Buffer; bytes: Bytes }> {
  const chunks = Lookahead.of(source);
  const first = await chunks.peek((taken) => Buffer.concat(taken).length >= 4);
  return { start: Buffer.concat(first).subarray(0, 4), bytes: chunks.rest() };
}

async function* gunzipped(bytes: Bytes): AsyncGenerator<Buffer, void> {
  const gunzip = createGunzip({ chunkSize: 2 ** 16 });
  let unpacked = 0;
  try {
    // An error of either stream ends the loop, so the callback has nothing to add.
    for await (const chunk of pipeline(bytes, gunzip, () => undefined) as Bytes) {
      checkExpansion(gunzip.bytesWritten, (unpacked += chunk.length));
      yield chunk;
    }
  } catch (error) {
    if (!String(codeOf(error)).startsWith('Z_')) throw error;
    throw new Problem(`its gzip data is damaged or cut short (${messageOf(error)})`);
  }
}

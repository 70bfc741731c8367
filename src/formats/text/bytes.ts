/** The bytes of a text file, which may be compressed. */
import { createReadStream } from 'node:fs';
import { Problem } from '../../core/failure';
import { Lookahead } from '../lookahead';
import { unpackerFor } from './unpacking';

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

/** `start` is the first bytes within. */
export async function unpacked(source: Bytes): Promise<{ start: Buffer; bytes: Bytes }> {
  const outer = await withStart(source);
  const unpack = unpackerFor(outer.start);
  const { start, chunks } = unpack ? await withStart(unpack(outer.chunks)) : outer;
  return { start, bytes: chunks.rest() };
}

/** Refuses a binary format under a text format's name. */
export async function* textOnly(start: Buffer, bytes: Bytes): AsyncGenerator<Buffer, void> {
  const kind = OTHER_KINDS[start.toString('hex', 0, 4)];
  for await (const chunk of bytes) {
    if (kind !== undefined) throw new Problem(`it is ${kind}, and not text. Give it the right extension`);
    yield chunk;
  }
}

/** Enough to know each kind of file by. */
const START_BYTES = 10;

async function withStart(source: Bytes): Promise<{ start: Buffer; chunks: Lookahead<Buffer> }> {
  const chunks = Lookahead.of(source);
  const first = await chunks.peek((taken) => Buffer.concat(taken).length >= START_BYTES);
  return { start: Buffer.concat(first).subarray(0, START_BYTES), chunks };
}

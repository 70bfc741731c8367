/** The bytes of a text file, which may be compressed. */
import { createReadStream } from 'node:fs';
import { Lookahead } from '../lookahead';
import { CutShort, packingOf, unpack } from './unpacking';

export type Bytes = AsyncIterable<Buffer>;

/** The file is opened only once it is read from, so that a reader which gives up earlier leaves nothing open. */
export async function* bytesIn(file: string): AsyncGenerator<Buffer, void> {
  yield* createReadStream(file) as Bytes;
}

/** `start` is the first bytes within. */
export async function unpacked(source: Bytes): Promise<{ start: Buffer; bytes: Bytes }> {
  const outer = await withStart(source);
  const packing = packingOf(outer.start);
  const { start, chunks } = packing ? await withStart(unpack(outer.chunks, packing)) : outer;
  return { start, bytes: chunks.rest() };
}

/** A checksum stands after its data, and does not say which row is wrong. So packed bytes are tried before any is given. */
export async function* verified(open: () => Bytes): AsyncGenerator<Buffer, void> {
  const { start, chunks } = await withStart(open());
  const packing = packingOf(start);
  if (!packing) return yield* chunks.rest();
  await drain(unpack(chunks, packing)).catch((error: unknown) => {
    if (!(error instanceof CutShort)) throw error;
  });
  yield* open();
}

/** Reads to the end, for the sake of what that throws or is heard on the way. */
export async function drain(items: AsyncIterable<unknown>): Promise<void> {
  const iterator = items[Symbol.asyncIterator]();
  while (!(await iterator.next()).done);
}

/** Enough to know a kind of file by. A pipe is not asked for more than the least, as its writer may be waiting. */
const START_BYTES = { least: 10, most: 64 };

export async function withStart(source: Bytes): Promise<{ start: Buffer; chunks: Lookahead<Buffer> }> {
  const chunks = Lookahead.of(source);
  const first = await chunks.peek((taken) => Buffer.concat(taken).length >= START_BYTES.least);
  return { start: Buffer.concat(first).subarray(0, START_BYTES.most), chunks };
}

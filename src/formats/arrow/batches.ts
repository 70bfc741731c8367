import { open, stat } from 'node:fs/promises';
import type * as Arrow from 'apache-arrow';
import { codeOf, messageOf, Problem } from '../../core/failure';
import { blockDecoder } from '../codecs';
import { bytesIn } from '../text/bytes';

/** It is large, and is loaded only for an Arrow file. */
export type Library = typeof Arrow;

const END_OF_STREAM = '\xff\xff\xff\xff\0\0\0\0';

/** `datasets` writes Arrow's stream format, and pyarrow also its file format. Undefined if it ends as neither does. */
export async function formOf(file: string): Promise<'stream' | 'file' | undefined> {
  const handle = await open(file);
  try {
    const { length } = END_OF_STREAM;
    const { buffer } = await handle.read(
      Buffer.alloc(length),
      0,
      length,
      Math.max(0, (await handle.stat()).size - length),
    );
    const tail = buffer.toString('latin1');
    return tail === END_OF_STREAM ? 'stream' : tail.endsWith('ARROW1') ? 'file' : undefined;
  } finally {
    await handle.close();
  }
}

async function loadLibrary(): Promise<Library> {
  const { ByteBuffer } = await import('flatbuffers');
  // Nothing verifies the metadata, so one damaged length would have the library build objects until memory ran out.
  ByteBuffer.prototype.__vector_len = function (offset) {
    const length = this.readInt32(offset + this.readInt32(offset));
    if (length > this.capacity()) throw new Error('its metadata lists more than it can hold');
    return length;
  };
  const library = await import('apache-arrow');
  library.compressionRegistry.set(library.CompressionType.LZ4_FRAME, { decode: await blockDecoder('lz4') });
  library.compressionRegistry.set(library.CompressionType.ZSTD, { decode: await blockDecoder('zstd') });
  return library;
}

export async function* withBatches<T>(
  file: string,
  use: (batch: Arrow.RecordBatch, library: Library) => Iterable<T>,
): AsyncGenerator<T, void> {
  const [library, form, { size }] = [await loadLibrary(), await formOf(file), await stat(file)];
  const { RecordBatchReader } = library;
  const [handle, bytes] = [form === 'file' ? await open(file) : undefined, bytesIn(file)];
  try {
    for await (const batch of await (handle ? RecordBatchReader.from(handle) : RecordBatchReader.from(bytes))) {
      // The library believes a damaged count, and makes up the rows with nulls.
      if (batch.numRows > Math.max(size, longestBufferIn(batch.data))) {
        throw new Error('a batch has more rows than the file can hold');
      }
      yield* use(batch, library);
    }
  } catch (error) {
    if (error instanceof Problem || codeOf(error) === 'EACCES') throw error;
    throw new Problem(`it is damaged, or not an Arrow file (${messageOf(error)})`);
  } finally {
    await Promise.all([handle?.close(), bytes.return()]);
  }
  // The library takes a stream that was cut between two batches for a whole one.
  if (form === undefined) throw new Problem('it is cut short, or not an Arrow file');
}

/** In items. Those of a compressed file may be more than its bytes. */
function longestBufferIn({ values, valueOffsets, children }: Arrow.Data): number {
  const own = [values, valueOffsets].map((buffer: ArrayLike<unknown> | undefined) => buffer?.length ?? 0);
  return Math.max(...own, ...children.map(longestBufferIn));
}

/** An open Parquet file, guarded against what a damaged one claims. */
import { type FileHandle, open } from 'node:fs/promises';
import { type AsyncBuffer, type Compressors, type FileMetaData, parquetMetadataAsync } from 'hyparquet';
import { codeOf, messageOf, Problem } from '../../core/failure';
import { megabytes } from '../../core/wording/phrases';
import { blockDecoder } from '../codecs';
import { MOST_TABLE_BYTES } from '../limits';

export interface ParquetFile {
  readonly file: ColumnFile;
  readonly metadata: FileMetaData;
  readonly compressors: Compressors;
}

export async function* withParquet<T>(
  path: string,
  use: (opened: ParquetFile) => AsyncIterable<T>,
): AsyncGenerator<T, void> {
  const { compressors } = await import('hyparquet-compressors');
  const handle = await open(path);
  try {
    const file = new ColumnFile(handle, (await handle.stat()).size);
    yield* use({
      file,
      metadata: await parquetMetadataAsync(file, { geoparquet: false }),
      compressors: guarded({ ...compressors, GZIP: await blockDecoder('gzip'), ZSTD: await blockDecoder('zstd') }),
    });
  } catch (error) {
    if (error instanceof Problem || codeOf(error) === 'EACCES') throw error;
    throw new Problem(`it is damaged, or not a Parquet file (${messageOf(error)})`);
  } finally {
    await handle.close();
  }
}

/** A page says how large it unpacks, and a decompressor believes it. */
function guarded(compressors: Compressors): Compressors {
  return Object.fromEntries(
    Object.entries(compressors).map(([codec, unpack]) => [
      codec,
      (input: Uint8Array, length: number) => {
        checkSize(4 * length);
        return unpack(input, length);
      },
    ]),
  );
}

export function checkSize(bytes: number): void {
  if (bytes > MOST_TABLE_BYTES) {
    throw new Problem(
      `a row group unpacks to more than ${megabytes(MOST_TABLE_BYTES)}, or a page to a quarter of that. Write it with smaller row groups`,
    );
  }
}

/** Keeps the compressed columns of one row group, which every slice of it asks for again. */
class ColumnFile implements AsyncBuffer {
  private readonly kept = new Map<string, Promise<ArrayBuffer>>();

  constructor(
    private readonly handle: FileHandle,
    readonly byteLength: number,
  ) {}

  readonly slice = (start: number, end = this.byteLength): Promise<ArrayBuffer> => {
    const bytes = this.kept.get(`${start} ${end}`) ?? this.read(start, end);
    // The library asks ahead, and after one failure never awaits the others, which would end the process.
    bytes.catch(() => undefined);
    this.kept.set(`${start} ${end}`, bytes);
    return bytes;
  };

  forget(): void {
    this.kept.clear();
  }

  private async read(start: number, end: number): Promise<ArrayBuffer> {
    if (!(start >= 0 && start <= end && end <= this.byteLength)) throw new Error('it points outside itself');
    checkSize(end - start);
    const bytes = new Uint8Array(end - start);
    await this.handle.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  }
}

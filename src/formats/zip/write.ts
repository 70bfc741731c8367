import { PassThrough, Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import type { Bytes } from '../text/bytes';

export interface Packed {
  readonly name: string;
  readonly modified?: Date;
  /** Is called when those before it are written. */
  readonly content: () => AsyncIterable<Uint8Array | string> | Iterable<string>;
}

export function zipped(files: readonly Packed[]): Bytes {
  const zip = new ZipFile();
  const output = zip.outputStream.pipe(new PassThrough());
  for (const { name, modified, content } of files) {
    zip.addReadStreamLazy(name, { mtime: modified }, (give) => {
      give(
        null,
        Readable.from(content(), { objectMode: false }).on('error', (error) => output.destroy(error)),
      );
    });
  }
  zip.end();
  return output;
}

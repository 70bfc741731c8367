/** The files within a zip file, which a workbook is too. */
import { crc32 } from 'node:zlib';
import { type Entry, openPromise, type ZipFile } from 'yauzl';
import { codeOf, messageOf, Problem } from '../../core/failure';
import { checkExpansion } from '../limits';
import { type Bytes, unpacked } from '../text/bytes';

/** By their numbers in the format. yauzl unpacks none of these. bzip2, zstd and xz are as they are in a file of their own. */
const AS_IN_FILES = [12, 93, 95];
const UNSUPPORTED: Readonly<Record<number, string>> = { 9: 'Deflate64', 14: 'LZMA', 98: 'PPMd' };

export class Archive {
  private constructor(
    private readonly zip: ZipFile,
    readonly files: readonly Entry[],
  ) {}

  /** @param kind what it should be, for a message. */
  static async open(path: string, kind: string): Promise<Archive> {
    let zip: ZipFile | undefined;
    try {
      zip = await openPromise(path, { autoClose: false });
      const files: Entry[] = [];
      let size = 0;
      for await (const entry of zip.eachEntry()) {
        // Entries may share their bytes, so they are held to the limit together too.
        checkExpansion(zip.fileSize, (size += entry.uncompressedSize));
        if (!entry.fileName.endsWith('/')) files.push(entry);
      }
      return new Archive(zip, files);
    } catch (error) {
      zip?.close();
      if (error instanceof Problem || codeOf(error) === 'EACCES') throw error;
      throw new Problem(`it is damaged, or not ${kind} (${messageOf(error)})`);
    }
  }

  /** It throws at the end if they are not the bytes that were packed. */
  async *bytesOf(entry: Entry): AsyncGenerator<Buffer, void> {
    checkExpansion(entry.compressedSize, entry.uncompressedSize);
    let checksum = 0;
    try {
      for await (const chunk of await this.unchecked(entry)) {
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
    } catch (error) {
      throw error instanceof Problem ? error : new Problem(`it is damaged (${messageOf(error)})`);
    }
    if (checksum !== entry.crc32) throw new Problem('it is damaged (its checksum does not match)');
  }

  close(): void {
    this.zip.close();
  }

  private async unchecked(entry: Entry): Promise<Bytes> {
    if (entry.isEncrypted()) throw new Problem('it has a password. Unpack it first');
    if (entry.canDecodeFileData()) return this.zip.openReadStreamPromise(entry);
    const method = entry.compressionMethod;
    if (!AS_IN_FILES.includes(method)) {
      const name = UNSUPPORTED[method] ?? `method ${method}`;
      throw new Problem(`it is packed with ${name}, which is not supported. Unpack it first`);
    }
    return (await unpacked(await this.zip.openReadStreamPromise(entry, { decodeFileData: false }))).bytes;
  }
}

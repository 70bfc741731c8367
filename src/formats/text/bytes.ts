/** What lies between a text file's bytes and its lines: gzip, and UTF-16. */
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import iconv from 'iconv-lite';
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

/** Gives bytes in which a line ends at 0x0A. gzip is known by its first bytes, so standard input can have it too. */
export async function* unwrapped(source: Bytes, encoding: string | undefined): AsyncGenerator<Buffer, void> {
  if (encoding !== undefined && !iconv.encodingExists(encoding)) {
    throw new Problem(`there is no encoding "${encoding as string}". Give one such as "windows-1252" or "utf-16le"`);
  }
  const { start, bytes, wide } = await unzipped(source, encoding);
  const kind = OTHER_KINDS[start];
  for await (const chunk of wide === undefined ? bytes : fromUtf16(bytes, wide)) {
    if (kind !== undefined) throw new Problem(`it is ${kind}, and not text. Give it the right extension`);
    yield chunk;
  }
}

/** `start` is the first four bytes in hexadecimal, and `wide` names the encoding if it is UTF-16. */
export async function unzipped(
  source: Bytes,
  encoding: string | undefined,
): Promise<{ start: string; bytes: Bytes; wide: string | undefined }> {
  let [start, bytes] = await withStart(source);
  if (start.startsWith('1f8b')) [start, bytes] = await withStart(gunzipped(bytes));
  const wide = UTF16_BY_MARK[start.slice(0, 4)] ?? (/^utf-?16/i.test(encoding ?? '') ? encoding : undefined);
  return { start, bytes, wide };
}

const UTF16_BY_MARK: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

async function withStart(source: Bytes): Promise<[string, Bytes]> {
  const chunks = Lookahead.of(source);
  const first = await chunks.peek((taken) => Buffer.concat(taken).length >= 4);
  return [Buffer.concat(first).toString('hex', 0, 4), chunks.rest()];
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

async function* fromUtf16(bytes: Bytes, encoding: string): AsyncGenerator<Buffer, void> {
  const decoder = new TextDecoder(/be$/i.test(encoding) ? 'utf-16be' : 'utf-16le', { fatal: true });
  try {
    for await (const chunk of bytes) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    decoder.decode();
  } catch (error) {
    if (codeOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new Problem('the file starts as UTF-16 but is damaged or cut short');
  }
}

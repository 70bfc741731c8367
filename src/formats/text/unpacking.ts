/** gzip, zstd and bzip2, as streams. */
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import unbzip2 from 'unbzip2-stream';
import { codeOf, messageOf, Problem } from '../../core/failure';
import { checkExpansion } from '../limits';
import type { Lookahead } from '../lookahead';
import { withDeadline } from '../zstd-deadline';

/** The libraries for zstd and bzip2 unpack at once all that they are given. */
const SLICE_BYTES = 2 ** 14;

type Unpacker = (chunks: Lookahead<Buffer>) => AsyncGenerator<Buffer, void>;

/** By a file's first bytes, so that standard input can be packed too. */
export function unpackerFor(start: Buffer): Unpacker | undefined {
  const hex = start.toString('hex');
  if (hex.startsWith('1f8b')) return gunzipped;
  if (/^(28b52ffd|5.2a4d18)/.test(hex)) return unpackingBy('zstd', zstd);
  return /^425a683[1-9](314159265359|177245385090)/.test(hex) ? unpackingBy('bzip2', bzip2) : undefined;
}

/** zlib ends without a word at the zeros that may pad a member. As Python does, this goes on with the next one. */
async function* gunzipped(chunks: Lookahead<Buffer>): AsyncGenerator<Buffer, void> {
  let [packed, unpacked] = [0, 0];
  try {
    for (let first; (first = await chunks.next());) {
      const start = first.findIndex((byte) => byte !== 0);
      if (start < 0) continue;
      chunks.rewind([first.subarray(start)]);
      const gunzip = createGunzip({ chunkSize: 2 ** 16 });
      const fed = feed(gunzip, chunks).catch((error: unknown) => void gunzip.destroy(error as Error));
      for await (const chunk of gunzip as AsyncIterable<Buffer>) {
        checkExpansion(packed + gunzip.bytesWritten, (unpacked += chunk.length));
        yield chunk;
      }
      await fed;
      packed += gunzip.bytesWritten;
    }
  } catch (error) {
    throw String(codeOf(error)).startsWith('Z_') ? damaged('gzip', error) : error;
  } finally {
    await chunks.close();
  }
}

/** Until it takes no more. What it left goes back among the chunks. */
async function feed(gunzip: ReturnType<typeof createGunzip>, chunks: Lookahead<Buffer>): Promise<void> {
  for (let chunk; (chunk = await chunks.next());) {
    const [before, given] = [gunzip.bytesWritten, chunk];
    await new Promise((resolve) => gunzip.write(given, resolve));
    const taken = gunzip.bytesWritten - before;
    if (taken < chunk.length) return chunks.rewind([chunk.subarray(taken)]);
  }
  gunzip.end();
}

/** It hands on its output before a call returns. */
type Decoder = (onData: (bytes: Uint8Array) => void) => { write(bytes: Buffer): unknown; end(): unknown };

const zstd: Decoder = (onData) => {
  const decoder = new Decompress(onData);
  return {
    write: (bytes) => withDeadline(() => void decoder.push(bytes)),
    end: () => withDeadline(() => void decoder.push(new Uint8Array(), true)),
  };
};

const bzip2: Decoder = (onData) =>
  unbzip2()
    .on('data', onData)
    .on('error', (error: unknown) => {
      throw error;
    });

function unpackingBy(name: string, decoderFor: Decoder): Unpacker {
  return async function* (chunks) {
    const output: Buffer[] = [];
    let [packed, unpacked] = [0, 0];
    const decoder = decoderFor((bytes) => {
      checkExpansion(packed, (unpacked += bytes.length));
      output.push(Buffer.from(bytes));
    });
    function* outputOf(step: () => unknown): Generator<Buffer, void> {
      try {
        step();
      } catch (error) {
        throw error instanceof Problem ? error : damaged(name, error);
      } finally {
        yield* output.splice(0);
      }
    }
    for await (const chunk of chunks.rest()) {
      for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
        const slice = chunk.subarray(start, start + SLICE_BYTES);
        packed += slice.length;
        yield* outputOf(() => decoder.write(slice));
      }
    }
    yield* outputOf(() => decoder.end());
  };
}

function damaged(name: string, error: unknown): Problem {
  return new Problem(`its ${name} data is damaged or cut short (${messageOf(error)})`);
}

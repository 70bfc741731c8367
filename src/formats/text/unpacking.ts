/** gzip, zstd, bzip2 and xz, as streams. */
import { setImmediate as nextTick } from 'node:timers/promises';
import type { DecompressStream } from 'compress-utils/zstd/decompress';
import { codeOf, messageOf, Problem } from '../../core/failure';
import { type CodecName, CODECS } from '../codecs';
import { checkExpansion } from '../limits';
import type { Lookahead } from '../lookahead';

export interface Packing {
  readonly name: CodecName;
  /** Its first bytes, in hexadecimal. */
  readonly magic: RegExp;
  /** A decoder unpacks at once all that it is given. So many bytes give some tens of megabytes at most. */
  readonly slice: number;
}

const PACKINGS: readonly Packing[] = [
  { name: 'gzip', magic: /^1f8b/, slice: 2 ** 14 },
  { name: 'zstd', magic: /^(28b52ffd|5.2a4d18)/, slice: 2 ** 9 },
  { name: 'bzip2', magic: /^425a683[1-9](314159265359|177245385090)/, slice: 2 ** 5 },
  { name: 'xz', magic: /^fd377a585a00/, slice: 2 ** 11 },
];

/** By a file's first bytes, so that standard input can be packed too. */
export function packingOf(start: Buffer): Packing | undefined {
  return PACKINGS.find(({ magic }) => magic.test(start.toString('hex')));
}

/** What stands before the cut is sound, as far as anyone can tell. */
export class CutShort extends Problem {}

const PIECE_BYTES = 2 ** 16;

export async function* unpack(chunks: Lookahead<Buffer>, { name, slice }: Packing): AsyncGenerator<Buffer, void> {
  const codec = await CODECS[name]();
  await codec.preload();
  let member: DecompressStream | undefined;
  let packed = 0;
  let unpacked = 0;
  try {
    for await (const chunk of chunks.rest()) {
      for (let start = 0; start < chunk.length;) {
        // Parallel packers write several members, and zeros may pad each.
        if (!member && chunk[start] === 0) {
          start++;
          continue;
        }
        member ??= codec.createDecompressStreamSync({ singleStream: true });
        const input = chunk.subarray(start, start + slice);
        const output = member.write(input);
        const taken = input.length - (member.eof ? member.unusedData.length : 0);
        start += taken;
        checkExpansion((packed += taken), (unpacked += output.length));
        if (member.eof) member = void member.destroy();
        if (output.length > 0) yield* piecesOf(output);
      }
    }
    if (member) yield* piecesOf(member.finish());
  } catch (error) {
    throw error instanceof codec.CompressError ? explained(name, error) : error;
  } finally {
    member?.destroy();
  }
}

/** Between the pieces of a long stretch, the process can hear a signal or a request. */
async function* piecesOf({ buffer, byteOffset, length }: Uint8Array): AsyncGenerator<Buffer, void> {
  for (let start = 0; start < length; start += PIECE_BYTES) {
    if (start > 0) await nextTick();
    yield Buffer.from(buffer, byteOffset + start, Math.min(PIECE_BYTES, length - start));
  }
}

/** The library's code for it. */
const TRUNCATED = 8;

function explained(name: CodecName, error: Error): Problem {
  if (codeOf(error) === TRUNCATED) return new CutShort(`its ${name} data is damaged or cut short`);
  const cause = messageOf(error).replace(/^\w+: /, '');
  return new Problem(
    cause.includes('requires too much memory')
      ? "it was packed in zstd's long mode, and a window of more than 128 MB is not supported. Unpack it first"
      : `its ${name} data is damaged (${cause})`,
  );
}

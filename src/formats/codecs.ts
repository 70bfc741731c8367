/** The reference decoders, as WebAssembly. Each verifies its checksums, and is loaded when a file needs it. */
import type * as Zstd from 'compress-utils/zstd/decompress';
import { MOST_TABLE_BYTES } from './limits';

export const CODECS = {
  gzip: () => import('compress-utils/gzip/decompress'),
  zstd: () => import('compress-utils/zstd/decompress'),
  bzip2: () => import('compress-utils/bz2/decompress'),
  xz: () => import('compress-utils/xz/decompress'),
  lz4: () => import('compress-utils/lz4/decompress'),
} satisfies Record<string, () => Promise<typeof Zstd>>;

export type CodecName = keyof typeof CODECS;

/** For a page of Parquet or a buffer of Arrow, which their libraries want unpacked at once. */
export async function blockDecoder(name: CodecName): Promise<(packed: Uint8Array) => Uint8Array> {
  const codec = await CODECS[name]();
  await codec.setMaxDecompressedSize(MOST_TABLE_BYTES / 4);
  return (packed) => codec.decompressSync(packed);
}

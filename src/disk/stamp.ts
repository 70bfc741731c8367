import { statSync } from 'node:fs';

/** Changes when the file is written to, replaced or removed. */
export function stampOf(file: string): string {
  try {
    // A file's identity on Windows has 64 bits, which a number would round.
    const { size, mtimeNs, ino } = statSync(file, { bigint: true });
    return [size, mtimeNs, ino].join(' ');
  } catch {
    return 'gone';
  }
}

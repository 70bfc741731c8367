import { statSync } from 'node:fs';

/** Changes when the file is written to, replaced or removed. */
export function stampOf(file: string): string {
  try {
    const { size, mtimeMs, ino } = statSync(file);
    return `${size} ${mtimeMs} ${ino}`;
  } catch {
    return 'gone';
  }
}

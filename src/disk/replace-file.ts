import { writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

// Node ignores this signal, so that a write past a file-size limit fails with an error. The exit hooks of
// write-file-atomic and proper-lockfile would make it end the process without a word, unless something else listens.
process.on('SIGXFSZ', () => undefined);

/** The file is either as it was or wholly new, and no draft is left. */
export function replaceFile(path: string, content: string): void {
  // The library's own write does not notice that a full disk took only a part, so we fill its draft.
  writeFileAtomic.sync(path, '', { tmpfileCreated: (draft) => writeFileSync(draft, content) });
}

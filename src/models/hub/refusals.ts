import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const PREFIX = 'rtd-guard-refused--';

/**
 * Remembers which models the hub refused, so that `auto` means the same model from one run to the next. The notes lie in
 * the model cache, and go wherever that is copied.
 */
export class Refusals {
  /** Python's scan of the cache takes anything else in its root for a damaged repository. */
  private readonly folder: string;

  constructor(private readonly cache: string) {
    this.folder = join(cache, '.locks');
    this.moveNotesOutOfRoot();
  }

  /** The hub's answer, if it refused the model. */
  async recall(id: string): Promise<string | undefined> {
    const readFrom = (folder: string): Promise<string | undefined> =>
      readFile(join(folder, noteOn(id)), 'utf8').catch(() => undefined);
    return (await readFrom(this.folder)) ?? readFrom(this.cache);
  }

  async remember(id: string, answer: string): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await writeFile(join(this.folder, noteOn(id)), answer);
  }

  async forget(id: string): Promise<void> {
    await rm(join(this.folder, noteOn(id)), { force: true });
  }

  /** Version 0.1.0 wrote them there. */
  private moveNotesOutOfRoot(): void {
    try {
      for (const note of readdirSync(this.cache).filter((name) => name.startsWith(PREFIX))) {
        mkdirSync(this.folder, { recursive: true });
        renameSync(join(this.cache, note), join(this.folder, note));
      }
    } catch {
      // There is no cache yet, or it is read-only and its notes are read where they lie.
    }
  }
}

function noteOn(id: string): string {
  return `${PREFIX}${id.replace('/', '--')}.txt`;
}

import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Remembers which models the hub refused, so that `auto` means the same model from one run to the next. The notes lie in
 * the model cache, and go wherever that is copied.
 */
export class Refusals {
  constructor(private readonly cache: string) {}

  /** The hub's answer, if it refused the model. */
  async recall(id: string): Promise<string | undefined> {
    return readFile(this.noteOn(id), 'utf8').catch(() => undefined);
  }

  async remember(id: string, answer: string): Promise<void> {
    await mkdir(this.cache, { recursive: true });
    await writeFile(this.noteOn(id), answer);
  }

  async forget(id: string): Promise<void> {
    await rm(this.noteOn(id), { force: true });
  }

  private noteOn(id: string): string {
    return join(this.cache, `rtd-guard-refused--${id.replace('/', '--')}.txt`);
  }
}

import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describeFileError, Problem } from '../../core/failure';
import type { Output, Outputs } from '../../disk/output';
import { placeOf } from '../../disk/paths';
import { GZIP } from './destination';

/** The files of one export. Either all appear, whole, or none does. */
export class Drafts {
  private readonly opened = new Map<string, Output>();
  private readonly madeFolders: string[] = [];

  constructor(
    private readonly outputs: Outputs,
    private readonly makesFolders: boolean,
  ) {}

  get paths(): string[] {
    return [...this.opened.keys()];
  }

  /** @param isVerbatim whether its bytes are final, whatever its name. */
  async open(path: string, isVerbatim = false): Promise<Sink> {
    if (this.opened.has(placeOf(path))) {
      throw new Problem(`Cannot write ${path}: two of the exported files would have that name.`);
    }
    if (this.makesFolders) {
      const made = await mkdir(dirname(path), { recursive: true }).catch((error: unknown) => {
        throw new Problem(`Cannot write ${dirname(path)}: ${describeFileError(error)}.`);
      });
      if (made !== undefined) this.madeFolders.push(made);
    }
    const output = await this.outputs.open(path);
    this.opened.set(placeOf(path), output);
    return new Sink(output, !isVerbatim && GZIP.test(path));
  }

  async write(path: string, chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<void> {
    const sink = await this.open(path, true);
    for await (const chunk of chunks) await sink.take(chunk);
    await sink.close();
  }

  async finish(): Promise<void> {
    this.madeFolders.length = 0;
    await Promise.all(Array.from(this.opened.values(), (output) => output.finish()));
  }

  /** Removes what was not finished. */
  async discard(): Promise<void> {
    for (const output of this.opened.values()) await output.discard();
    for (const folder of this.madeFolders) await rm(folder, { recursive: true, force: true });
  }
}

/** Gathers pieces into large writes. Under gzip each of those is a member, which every reader joins. */
export class Sink {
  private readonly pieces: Uint8Array[] = [];
  private size = 0;

  constructor(
    private readonly output: Output,
    private readonly isCompressed: boolean,
  ) {}

  async take(bytes: Uint8Array): Promise<void> {
    if (this.size > 4e6) await this.flush();
    this.pieces.push(bytes);
    this.size += bytes.length;
  }

  async close(): Promise<void> {
    await this.flush();
    await this.output.close();
  }

  private async flush(): Promise<void> {
    const bytes = Buffer.concat(this.pieces.splice(0));
    this.size = 0;
    await this.output.write(this.isCompressed ? gzipSync(bytes) : bytes);
  }
}

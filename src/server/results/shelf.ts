import { appendFileSync, closeSync, mkdirSync, openSync, readSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { bisectRight } from 'd3-array';
import { itemAt } from '../../core/failure';

export type Extent = readonly [offset: number, length: number];

/** Bytes that are only added to. They are in a file if there is one, and in memory from where that could not be written. */
export class Shelf {
  size: number;
  private readonly held: Buffer[] = [];
  private readonly starts: number[] = [];

  /**
   * @param written how many bytes the file has already.
   * @param holding how many bytes may gather in memory before they are written.
   */
  constructor(
    private readonly path: string | undefined,
    private readonly onFailure: (error: unknown) => void,
    private written = 0,
    private holding = 0,
  ) {
    this.size = written;
  }

  append(text: string): void {
    const bytes = Buffer.from(text);
    this.starts.push(this.size);
    this.held.push(bytes);
    this.size += bytes.length;
    if (this.path === undefined || this.size - this.written <= this.holding) return;
    try {
      if (this.written === 0) mkdirSync(dirname(this.path), { recursive: true });
      appendFileSync(this.path, Buffer.concat(this.held), { mode: 0o600, flag: this.written === 0 ? 'w' : 'a' });
      [this.written, this.held.length, this.starts.length] = [this.size, 0, 0];
    } catch (error) {
      this.holding = Infinity;
      this.onFailure(error);
    }
  }

  read(extents: readonly Extent[]): Buffer[] {
    const isInFile = this.path !== undefined && extents.some(([offset]) => offset < this.written);
    const descriptor = isInFile ? openSync(this.path, 'r') : undefined;
    try {
      return extents.map(([offset, length]) => {
        const bytes = Buffer.allocUnsafe(length);
        const inFile = Math.max(0, Math.min(length, this.written - offset));
        if (descriptor !== undefined && inFile > 0) readSync(descriptor, bytes, 0, inFile, offset);
        for (let done = inFile, piece = bisectRight(this.starts, offset + done) - 1; done < length; piece++) {
          done += itemAt(this.held, piece).copy(bytes, done, offset + done - itemAt(this.starts, piece));
        }
        return bytes;
      });
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  remove(): void {
    try {
      if (this.path !== undefined) rmSync(this.path, { force: true });
    } catch {
      // The next window finds that it no longer holds.
    }
  }
}

import { inert } from '../core/inert';
import type { DownloadProgress, Notice, Observer } from '../core/observer';
import { megabytes } from '../core/phrases';
import { formatTable, type Rows } from '../reports/table';
import { print } from '../scan/output';

/** How often progress is shown. A log gets a line now and then, and a terminal has one line rewritten. */
const INTERVAL_MS = { terminal: 100, log: 10_000 };

/** Progress, notices and errors, all of which go to standard error. */
export class Terminal implements Observer {
  private readonly said = new Set<string>();
  private hasStatusLine = false;
  private shownAt = performance.now();

  constructor(private readonly stream: NodeJS.WriteStream) {}

  notice({ kind, message }: Notice): void {
    if (kind !== 'warning' && this.said.has(message)) return;
    this.said.add(message);
    this.line(
      `${kind === 'warning' ? 'warning' : 'note'}: ${message}${kind === 'demonstration' ? ' See --victim.' : ''}`,
    );
  }

  download({ model, file, received, total, ended }: DownloadProgress): void {
    if (!ended) {
      this.progress(`Downloading ${file} of ${model}: ${Math.floor((100 * received) / total)}% of ${megabytes(total)}`);
    } else if (received === total) {
      this.line(
        `Downloaded ${file} of ${model} (100% of ${total < 1e6 ? `${Math.ceil(total / 1e3)} kB` : megabytes(total)})`,
      );
    }
  }

  progress(text: string): void {
    if (performance.now() - this.shownAt < INTERVAL_MS[this.stream.isTTY ? 'terminal' : 'log']) return;
    this.shownAt = performance.now();
    if (!this.stream.isTTY) return this.line(text);
    this.clear();
    this.stream.write(inert(text).slice(0, (this.stream.columns || 80) - 1));
    this.hasStatusLine = true;
  }

  error(message: string): void {
    this.line(`error: ${message}`);
  }

  /** Makes way for other output. */
  clear(): void {
    if (this.hasStatusLine) this.stream.write('\r\x1b[2K');
    this.hasStatusLine = false;
  }

  private line(text: string): void {
    this.clear();
    this.stream.write(`${inert(text)}\n`);
  }
}

/** Results go to standard output. */
export function printTable(rows: Rows): void {
  print(formatTable(rows));
}

import type { DownloadProgress, Notice, Observer } from '../core/observer';
import { inert } from '../core/wording/inert';
import { describeCounts, megabytes } from '../core/wording/phrases';
import { describeProgress } from '../core/wording/progress';
import { type Output, print, standardOutput } from '../disk/output';
import { formatTable, type Rows } from '../reports/table';
import { Scan } from '../scan/scan';
import { withHint } from './hints';

/** How often progress is shown. A log gets a line now and then, and a terminal has one line rewritten. */
const INTERVAL_MS = { terminal: 100, log: 10_000 };

export const EXIT = { clear: 0, flagged: 1, failed: 2, unchecked: 3 } as const;

/** Results go to standard output. Progress, notices and errors go to standard error. */
export class Terminal implements Observer {
  private readonly said = new Set<string>();
  private hasStatusLine = false;
  private hasOfferedFast = false;
  private shownAt = performance.now();

  constructor(private readonly stream: NodeJS.WriteStream) {}

  notice({ kind, message }: Notice): void {
    if (kind !== 'warning' && this.said.has(message)) return;
    this.said.add(message);
    this.line(
      `${kind === 'warning' ? 'warning' : 'note'}: ${withHint(message)}${kind === 'demonstration' ? ' See --victim.' : ''}`,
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

  scanProgress({ fastOffer, progress, tally }: Scan): void {
    if (fastOffer !== undefined && !this.hasOfferedFast) {
      this.notice({ kind: 'info', message: `${fastOffer} See --fast.` });
    }
    this.hasOfferedFast ||= fastOffer !== undefined;
    this.progress(`Checking each row: ${describeProgress(progress)}: ${describeCounts(tally.counts)}`);
  }

  table(rows: Rows): void {
    this.clear();
    print(formatTable(rows));
  }

  readonly output: Output = { ...standardOutput, write: (text) => (this.clear(), standardOutput.write(text)) };

  error(message: string, code?: string): void {
    this.line(`error: ${withHint(message)}`);
    for (const line of code === undefined ? [] : ['', ...code.trimEnd().split('\n')]) this.line(line);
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

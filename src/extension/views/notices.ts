import {
  commands,
  Disposable,
  type LogOutputChannel,
  type Memento,
  type Progress,
  ProgressLocation,
  window,
} from 'vscode';
import type { DownloadProgress, Notice } from '../../core/observer';
import { megabytes } from '../../core/wording/phrases';
import { toExtension } from '../../protocol';
import type { Server } from '../language-server';
import { tell } from '../messages';

/** A notification for a file this small would only flash, and push the ones that matter out of sight. */
const SMALL_FILE_BYTES = 1e6;

/** Routes what the engine says to the output channel, and what cannot wait to a notification. */
export class Notices implements Disposable {
  private readonly listeners: Disposable;
  private readonly logged = new Set<string>();
  private readonly downloads = new Map<string, DownloadBar>();

  constructor(
    server: Server,
    private readonly memory: Memento,
    private readonly log: LogOutputChannel,
  ) {
    this.listeners = Disposable.from(
      server.on(toExtension.notice, (notice) => void this.show(notice)),
      server.on(toExtension.download, (progress) => this.showDownload(progress)),
      server.onDidChangeRunning(() => this.endDownloads()),
    );
  }

  dispose(): void {
    this.listeners.dispose();
    this.endDownloads();
  }

  private async show({ kind, message }: Notice): Promise<void> {
    if (kind === 'warning') {
      this.log.warn(message);
      await tell('warning', `RTD-Guard: ${message}`);
      return;
    }
    if (this.logged.has(message)) return;
    this.logged.add(message);
    this.log.info(message);
    if (kind !== 'info') await this.showOnceEver(kind, message);
  }

  private async showOnceEver(kind: Notice['kind'], message: string): Promise<void> {
    const key = `${kind}.shown`;
    if (this.memory.get<boolean>(key, false)) return;
    await this.memory.update(key, true);
    const answer = await tell(
      'info',
      `RTD-Guard: ${message}`,
      ...(kind === 'demonstration' ? ['Connect a Classifier'] : []),
    );
    if (answer !== undefined) await commands.executeCommand('rtdGuard.connectClassifier');
  }

  private showDownload(progress: DownloadProgress): void {
    if (progress.total < SMALL_FILE_BYTES) return;
    const name = `${progress.file} of ${progress.model}`;
    const bar = this.downloads.get(name) ?? new DownloadBar(progress.model);
    this.downloads.set(name, bar);
    bar.update(progress);
    if (!progress.ended) return;
    bar.end();
    this.downloads.delete(name);
    if (progress.received === progress.total) this.log.info(`Downloaded ${name}.`);
  }

  private endDownloads(): void {
    for (const bar of this.downloads.values()) bar.end();
    this.downloads.clear();
  }
}

class DownloadBar {
  end = (): void => undefined;
  private bar: Progress<{ message: string; increment: number }> | undefined;
  private shown = 0;

  constructor(model: string) {
    const ended = new Promise<void>((resolve) => (this.end = resolve));
    void window.withProgress(
      { location: ProgressLocation.Notification, title: `RTD-Guard is downloading ${model}` },
      (bar) => {
        this.bar = bar;
        return ended;
      },
    );
  }

  update({ received, total }: DownloadProgress): void {
    const share = (100 * received) / total;
    this.bar?.report({ message: `${Math.floor(share)}% of ${megabytes(total)}`, increment: share - this.shown });
    this.shown = share;
  }
}

/** How the engine speaks to whoever runs it. */
export interface Observer {
  notice(notice: Notice): void;
  download(progress: DownloadProgress): void;
}

export interface Notice {
  /**
   * `info` can go to a log, but a `warning` should be seen. So should, once, that the default victim is in use
   * (`demonstration`) and that one model stands in for another (`substitute`).
   */
  readonly kind: 'info' | 'warning' | 'demonstration' | 'substitute';
  readonly message: string;
}

export interface DownloadProgress {
  readonly model: string;
  readonly file: string;
  readonly received: number;
  readonly total: number;
  /** Set on the last report about a file, whether it arrived or not. */
  readonly ended: boolean;
}

export const SILENT: Observer = { notice: () => undefined, download: () => undefined };

import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { URI } from 'vscode-uri';
import { withPaths } from '../../core/dataset';
import { messageOf } from '../../core/failure';
import { areWithin } from '../../disk/paths';
import { stampOf } from '../../disk/stamp';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { Refresher } from './refresher';
import { Results } from './results';
import type { AuditFacts, ScannedFile } from './scan-log';

/** Takes a file's results, chosen fields and verdicts along when it moves, in the editor or outside it. */
export class Renames {
  /** Of the scanned files that have gone, by path. A file keeps its stamp when it is renamed. */
  private readonly gone = new Map<string, { readonly stamp: string | undefined; readonly audit?: AuditFacts }>();

  constructor(private readonly parts: Services & { readonly results: Results; readonly refresher: Refresher }) {}

  noteGone({ uri, audit }: ScannedFile): void {
    this.gone.set(dataFileOf(uri), { stamp: this.parts.stamps.lastFileStampOf(uri), audit });
  }

  /** Looks for the files that have gone in their old places, and among new paths, which may be folders. */
  seekAmong(created: readonly string[]): void {
    this.seekTestSets(created);
    for (const [old, { stamp }] of this.gone) {
      if (existsSync(old)) this.follow(old, old);
      for (let folder = old; this.gone.has(old) && folder !== dirname(folder); folder = dirname(folder)) {
        const within = old.slice(folder.length);
        const to = created.find((path) => stampOf(path + within) === stamp);
        if (to !== undefined) {
          this.follow(...(existsSync(folder) ? ([old, to + within] as const) : ([folder, to] as const)));
        }
      }
    }
  }

  /** A test set has no results of its own. It may have been renamed while no window was open, so its folder is searched too. */
  private seekTestSets(created: readonly string[]): void {
    const known = new Map(
      this.parts.results.logs.flatMap(({ scanned }) => Object.entries(scanned.audit?.testSets ?? {})),
    );
    for (const [old, stamp] of known) {
      const folder = dirname(old);
      if (existsSync(old)) continue;
      const beside = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
      const places = [...created, ...beside].flatMap((path) => [path, join(path, basename(old))]);
      const to = places.find((path) => stampOf(path) === stamp);
      if (to !== undefined && !this.gone.has(old)) this.follow(old, to);
    }
  }

  follow(from: string, to: string): void {
    const { workspace, verdicts, lastRuns, observer, results, refresher } = this.parts;
    const isWithin = (path: string): boolean => (path + sep).startsWith(from + sep);
    const isAffected = ({ uri, audit }: ScannedFile): boolean =>
      [dataFileOf(uri), ...(audit?.dataset.against ?? [])].some(isWithin);
    const logs = results.logs.filter(({ scanned }) => isAffected(scanned));
    const moved = [
      ...logs.map(({ scanned }) => [dataFileOf(scanned.uri), scanned] as const),
      ...[...this.gone].filter(([path]) => isWithin(path)),
    ];
    for (const [path] of moved) this.gone.delete(path);
    if (logs.length > 0) results.remove(logs);
    const warn = (error: unknown): void =>
      observer.notice({
        kind: 'warning',
        message: `The fields or verdicts of ${from} could not follow it. ${messageOf(error)}`,
      });
    const now = (path: string): string => (isWithin(path) ? to + path.slice(from.length) : path);
    try {
      if (from !== to) {
        lastRuns.followMove(
          moved.map(([path]) => path),
          now,
        );
      }
      const saved = from === to ? undefined : workspace.choices.followRename(from, to);
      if (saved !== undefined) {
        observer.notice({ kind: 'info', message: `The chosen fields went with ${to}, in ${saved}.` });
      }
    } catch (error) {
      warn(error);
    }
    refresher.waitFor(verdicts.followMove(from, to).then(() => results.touchBeside([to]), warn));
    for (const [path, { audit }] of moved.filter(([old]) => existsSync(now(old)))) {
      const dataset = audit && withPaths(audit.dataset, now);
      // A file that has left its dataset's folder stands alone.
      const isInIt = dataset && areWithin([now(path)], dataset.paths);
      refresher.include(
        URI.file(now(path)).toString(),
        'it has moved or changed since the scan',
        dataset && (isInIt ? dataset : { ...dataset, paths: [now(path)] }),
      );
    }
  }
}

/** An audit's word on one file also depends on all the files that it was compared with. */
import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Dataset } from '../../core/dataset';
import { isOwnName } from '../../core/own-files';
import { isFolder } from '../../disk/paths';
import { stampOf } from '../../disk/stamp';
import { formatOfFile } from '../../formats';
import { EXPORT_MARK, TOOL_FOLDERS } from '../../scan/discovery';

/** Thousands of files may share a dataset, and be compared in one go. */
const recent = new Map<string, string>();

/** Of a dataset's files and test sets, without a file that is all of it. */
export function stampOfOthers(file: string, dataset: Dataset | undefined): string {
  if (!dataset) return '';
  const paths = [...dataset.paths.filter((path) => path !== file), ...(dataset.against ?? [])];
  return digestUnder('files', paths, (inner) => `${basename(inner)} ${stampOf(inner)}`);
}

/**
 * Of one fact about each data file under some paths.
 * @param topic tells that fact from others.
 */
export function digestUnder(topic: string, paths: readonly string[], factOf: (file: string) => string): string {
  const key = JSON.stringify([topic, paths]);
  const digest = recent.get(key) ?? hash('sha256', paths.flatMap(filesUnder).map(factOf).join());
  if (recent.size === 0) queueMicrotask(() => recent.clear());
  recent.set(key, digest);
  return digest;
}

function filesUnder(path: string): string[] {
  if (!isFolder(path)) return [path];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const inner = join(path, entry.name);
    if (entry.isDirectory()) {
      return TOOL_FOLDERS.has(entry.name) || existsSync(join(inner, EXPORT_MARK)) ? [] : filesUnder(inner);
    }
    return formatOfFile(inner) && !isOwnName(entry.name) ? inner : [];
  });
}

/** An audit's word on one file also depends on all the files that it was compared with. */
import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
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
  const key = JSON.stringify(paths);
  const stamp = recent.get(key) ?? hash('sha256', paths.flatMap(stampsUnder).join());
  if (recent.size === 0) queueMicrotask(() => recent.clear());
  recent.set(key, stamp);
  return stamp;
}

function stampsUnder(path: string): string[] {
  if (!isFolder(path)) return [stampOf(path)];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const inner = join(path, entry.name);
    if (entry.isDirectory()) {
      return TOOL_FOLDERS.has(entry.name) || existsSync(join(inner, EXPORT_MARK)) ? [] : stampsUnder(inner);
    }
    return formatOfFile(inner) && !isOwnName(entry.name) ? `${entry.name} ${stampOf(inner)}` : [];
  });
}

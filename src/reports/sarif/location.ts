/** Where GitHub shows a result, and how it knows the result again in the next commit. */
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Region } from 'sarif';
import { causeOf, extentOf, type Finding, passageOf } from '../../core/finding';
import { describePlace } from '../../core/passage';
import { sourceRangeOf } from '../../core/source-map';
import { textKeyOf } from '../../store/reviews';

export class Locator {
  private readonly uris = new Map<string, string>();
  private readonly repeats = new Map<string, number>();

  locationOf(finding: Finding): Location {
    const { file, member, line } = finding.origin;
    const uri = this.uris.get(file) ?? uriOf(file);
    this.uris.set(file, uri);
    const place = line === undefined || member !== undefined ? describePlace(finding.origin) : undefined;
    return {
      physicalLocation: { artifactLocation: { uri }, region: regionOf(finding) },
      logicalLocations: place === undefined ? undefined : [{ name: place }],
    };
  }

  /**
   * A hash and its count so far in the file, as in codeql-action's fingerprints.ts. That hashes the 100 characters from
   * the start of a line, which a renumbered id or a new neighbour changes. This hashes only the passage.
   */
  fingerprintOf(finding: Finding): string {
    const { file, field, label, labelNumber } = finding.origin;
    const passage = passageOf(finding);
    const content = passage ? textKeyOf(passage) : 'reason' in finding && causeOf(finding.reason);
    const hash = createHash('sha256')
      .update(JSON.stringify([content, field, labelNumber ?? label]))
      .digest('hex')
      .slice(0, 16);
    const repeat = (this.repeats.get(hash + file) ?? 0) + 1;
    this.repeats.set(hash + file, repeat);
    return `${hash}:${repeat}`;
  }
}

/** GitHub requires all four numbers. What has no line, such as a row of a binary file, stands at the top. */
function regionOf(finding: Finding): Region {
  const { text = '', map = [] } = passageOf(finding) ?? {};
  const lineStart = { line: (finding.origin.member === undefined ? finding.origin.line : undefined) ?? 1, column: 1 };
  const span = finding.status === 'unchecked' ? { start: 0, end: text.length } : extentOf(finding);
  const { start, end } = map.length > 0 ? sourceRangeOf(map, span) : { start: lineStart, end: lineStart };
  return { startLine: start.line, startColumn: start.column, endLine: end.line, endColumn: end.column };
}

/** GitHub resolves a path from the top of the repository, and follows no link. Outside one, the working folder is the top. */
function uriOf(file: string): string {
  const encoded = (path: string): string => path.split(sep).map(encodeURIComponent).join('/');
  if (!existsSync(file)) return encoded(file);
  const folder = realpathSync(dirname(file));
  const top = repositoryAbove(folder) ?? realpathSync('.');
  const inside = [realpathSync(file), join(folder, basename(file))]
    .map((path) => relative(top, path))
    .find((path) => !isAbsolute(path) && !['..', '.git'].includes(path.split(sep)[0] ?? ''));
  return inside === undefined && isAbsolute(file) ? pathToFileURL(file).href : encoded(inside ?? file);
}

function repositoryAbove(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAbove(dirname(folder));
}

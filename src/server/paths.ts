import { URI, Utils } from 'vscode-uri';
import { declared } from '../core/failure';
import { isRecord } from '../protocol';

export function nameOf(uri: string): string {
  return Utils.basename(URI.parse(uri));
}

/** The file that a resource is, or that a record came from. */
export function pathOf(uri: string): string | undefined {
  const parsed = URI.parse(uri);
  if (isRecord(uri)) return Utils.dirname(parsed).with({ scheme: 'file' }).fsPath;
  return parsed.scheme === 'file' ? parsed.fsPath : undefined;
}

/** For a resource that is known to be one of those two. */
export function dataFileOf(uri: string): string {
  return declared(pathOf(uri));
}

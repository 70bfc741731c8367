/** A model on a hub, at a branch, a tag or a commit. */
export interface Repository {
  readonly id: string;
  readonly revision: string;
}

const REFERENCE = /^((?:\w[\w.-]*\/)?\w[\w.-]*)(?:@(\w[\w./-]*))?$/;

/** Reads `org/name` or `org/name@revision`. Both parts become paths in the cache, so neither may climb out of it. */
export function parseRepository(reference: string): Repository | undefined {
  const [, id, revision = 'main'] = REFERENCE.exec(reference) ?? [];
  return id === undefined || reference.includes('..') ? undefined : { id, revision };
}

export function isCommit(revision: string): boolean {
  return /^[0-9a-f]{40}$/.test(revision);
}

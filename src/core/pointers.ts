/** What a checkout leaves in the place of a large file that it has not fetched. */
import { Problem } from './failure';

const POINTERS = [
  [/^version https:\/\/git-lfs\./, 'a Git LFS pointer, and not the data. Fetch that with "git lfs pull"'],
  [/^(\/|(\.\.\/)*\.git\/)annex\/objects\//, 'a git-annex pointer, and not the data. Fetch that with "git annex get"'],
] as const;

/** @param start the first bytes of a dataset or a checkpoint, read as Latin-1. */
export function refusePointer(start: string): void {
  const what = POINTERS.find(([sign]) => sign.test(start))?.[1];
  if (what !== undefined) throw new Problem(`it is ${what}`);
}

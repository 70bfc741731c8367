import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

/** One thread for each physical core but one, which is left to the editor and its user. */
export function threadsBesideEditor(): number {
  return Math.max(1, Math.floor(availableParallelism() / threadsInACore()) - 1);
}

/** Node counts only logical cores. Where the system does not say, x86 is taken to have two in each. */
function threadsInACore(): number {
  try {
    return readFileSync('/sys/devices/system/cpu/smt/active', 'utf8').trim() === '1' ? 2 : 1;
  } catch {
    return process.arch === 'x64' && process.platform !== 'linux' ? 2 : 1;
  }
}

import { createContext, runInContext } from 'node:vm';

let context: object | undefined;

/**
 * fzstd can loop for ever on damaged data, and the ports of zstd's own code cannot stream.
 * @param bytes how many the call is to give, if that is more than a few million.
 */
export function withDeadline<T>(unpack: () => T, bytes = 0): T {
  context = Object.assign(context ?? createContext(), { unpack });
  return runInContext('unpack()', context, { timeout: 3000 + Math.ceil(bytes / 2000) }) as T;
}

import { Engine } from '../scan/engine';
import type { ResultCache } from '../store/result-cache';
import type { Terminal } from './terminal';

export const EXIT = { clear: 0, flagged: 1, failed: 2, unchecked: 3 } as const;

/** What every command is given. */
export interface Context {
  readonly terminal: Terminal;
  readonly inferenceScript: string;
}

/** The signal of a command that is never cancelled from within. */
export const NEVER = new AbortController().signal;

export async function withEngine<T>(
  { terminal, inferenceScript }: Context,
  cache: ResultCache,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = new Engine({ inferenceScript, cache, observer: terminal, env: process.env });
  try {
    return await use(engine);
  } finally {
    engine.close();
  }
}

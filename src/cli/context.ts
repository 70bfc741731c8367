import { isRemote, namesHost } from '../core/hosts';
import { Engine, type Gate } from '../scan/engine';
import type { ResultCache } from '../store/result-cache';
import type { SharedFlags } from './flags';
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
  flags: SharedFlags,
  cache: ResultCache,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = new Engine({ inferenceScript, cache, observer: terminal, env: process.env, gate: gateOf(flags) });
  try {
    return await use(engine);
  } finally {
    engine.close();
  }
}

/** A URL that the user typed is its own consent, and being a flag it is the only victim. A file's URL needs one. */
function gateOf({ victim = '', allowHost = [] }: SharedFlags): Gate {
  return (url) => {
    const isAllowed = isRemote(victim) || allowHost.some((name) => namesHost(name, url));
    return Promise.resolve(
      isAllowed
        ? { key: undefined }
        : { refusal: `A configuration file names it. To send your text there, add --allow-host ${url.host}` },
    );
  };
}

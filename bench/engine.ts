import { join } from 'node:path';
import { withEngine } from '../src/cli/context';
import { Terminal } from '../src/cli/terminal';
import type { Engine } from '../src/scan/engine';
import { Configurations } from '../src/configuration/configurations';
import { NO_CACHE } from '../src/store/result-cache';
import { ROOT } from './data';

export const terminal = new Terminal(process.stderr);

/** The built engine, for what no command gives. Naming a server as the victim is consent, as it is in a command. */
export function withBuiltEngine<T>(use: (engine: Engine) => Promise<T>, victim?: string): Promise<T> {
  const context = { terminal, configurations: new Configurations(terminal), installation: join(ROOT, 'dist') };
  return withEngine(context, { victim }, NO_CACHE, use);
}

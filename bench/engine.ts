import { join } from 'node:path';
import { Shell } from '../src/cli/shell';
import { Terminal } from '../src/cli/terminal';
import { Engine } from '../src/scan/engine/engine';
import { ROOT } from './data';

export const terminal = new Terminal(process.stderr);

/** The built engine, for what no command gives. Naming a server as the victim is consent, as it is in a command. */
export function withBuiltEngine<T>(use: (engine: Engine) => Promise<T>, victim?: string): Promise<T> {
  return new Shell(terminal, join(ROOT, 'dist')).run(undefined, { victim }, ({ engine }) => use(engine));
}

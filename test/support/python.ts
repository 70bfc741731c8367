import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './tools';

export const env = {
  ...process.env,
  MLFLOW_DISABLE_TELEMETRY: 'true',
  DO_NOT_TRACK: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  ORT_DISABLE_TELEMETRY: '1',
  USE_TF: '0',
};
export const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { env, stdio: 'pipe', maxBuffer: 1e8 });

/** Installed first, since the others would choose another. */
export const TORCH = ['torch==2.13.0'];

/** The folder of its programs. Each list of packages is installed after the one before. */
export function virtualEnvironment(name: string, ...lists: (readonly string[])[]): string {
  const folder = once(name, (path) => {
    run(process.env.PYTHON ?? 'python3', '-m', 'venv', path);
    for (const wanted of lists) run(join(path, 'bin/pip'), 'install', '--quiet', ...wanted);
  });
  return join(folder, 'bin');
}

/** Makes something in the cache, unless an earlier run finished making it. */
export function once(name: string, make: (path: string) => unknown): string {
  const path = join(CACHE, name);
  if (!existsSync(`${path}.done`)) {
    rmSync(path, { recursive: true, force: true });
    make(path);
    writeFileSync(`${path}.done`, '');
  }
  return path;
}

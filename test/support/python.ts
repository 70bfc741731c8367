import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

/**
 * The folder of programs of one of the environments in test/python. Its lock constrains and does not list what is
 * installed, so that a CPU build of PyTorch does not bring the CUDA libraries that another build needs.
 */
export function virtualEnvironment(
  name:
    | 'cleanlab'
    | 'crowd-kit'
    | 'hub'
    | 'lint'
    | 'mlflow'
    | 'mlserver'
    | 'pipelines'
    | 'reference'
    | 'spark'
    | 'tables'
    | 'victims',
): string {
  const wanted = join(__dirname, '../python', name);
  const lock = readFileSync(`${wanted}.lock`, 'utf8');
  const folder = once(`${name}-${createHash('sha256').update(lock).digest('hex').slice(0, 8)}`, (path) => {
    run(process.env.PYTHON ?? 'python3', '-m', 'venv', path);
    const pip = join(path, 'bin/pip');
    run(pip, 'install', '--quiet', '--no-compile', '--requirement', `${wanted}.in`, '--constraint', `${wanted}.lock`);
    const namesIn = (list: string) =>
      list
        .toLowerCase()
        .replace(/[_.]/g, '-')
        .match(/^[\w-]+(?===)/gm) ?? [];
    const locked = new Set(namesIn(lock));
    const loose = namesIn(run(pip, 'freeze').toString()).filter((installed) => !locked.has(installed));
    if (loose.length > 0) throw new Error(`${name}.lock lacks ${loose.join(', ')}. Run test/python/lock.`);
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

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './files';

/** Where the programs that tests fetch are kept. */
export const CACHE = join(ROOT, '.cache');

const DEBIAN_CHROMIUM = '/usr/lib/chromium';

export function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** The path of a program from conda-forge, which is installed the first time. */
export function fromCondaForge(spec: string, program: string): string {
  const prefix = join(CACHE, program);
  const path = join(prefix, 'bin', program);
  if (existsSync(path)) return path;
  const conda = onPath('micromamba', 'mamba', 'conda');
  if (!conda) throw new Error(`Install micromamba, which will fetch ${program}.`);
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec];
  execFileSync(conda, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  return path;
}

/** Whether Debian's Chromium is there, after installing it if this user may. */
export function hasDebianChromium(): boolean {
  if (!existsSync(DEBIAN_CHROMIUM) && process.getuid?.() === 0 && onPath('apt-get')) {
    const install = 'apt-get update -qq && apt-get install -y -qq chromium fonts-noto-color-emoji';
    execFileSync('sh', ['-c', install], { stdio: ['ignore', 'ignore', 'inherit'] });
  }
  return existsSync(DEBIAN_CHROMIUM);
}

/** The variables that give WebGPU the SwiftShader of Debian's Chromium, on the one platform where that works. */
export function softwareAdapter(): NodeJS.ProcessEnv | undefined {
  if (process.arch !== 'x64' || !hasDebianChromium()) return undefined;
  return { VK_ICD_FILENAMES: join(DEBIAN_CHROMIUM, 'vk_swiftshader_icd.json'), LD_LIBRARY_PATH: DEBIAN_CHROMIUM };
}

/** Finds the editor and the browser that the tests need, and fetches them if it must. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { chromium } from 'playwright-core';
import { ROOT } from '../../support/files';

const CACHE = join(ROOT, '.cache');

/** Undefined where VS Code cannot be shown or downloaded. */
export async function desktopVsCode(): Promise<string | undefined> {
  if (process.platform === 'linux' && !process.env.DISPLAY) return undefined;
  return downloadAndUnzipVSCode({ cachePath: join(CACHE, 'vscode') }).catch(() => undefined);
}

export function codeServer(): string {
  const prefix = join(CACHE, 'code-server');
  const program = process.env.CODE_SERVER ?? join(prefix, 'bin/code-server');
  if (existsSync(program)) return program;
  const conda = onPath('micromamba', 'mamba', 'conda');
  if (!conda) throw new Error('Install micromamba, which will fetch code-server, or set CODE_SERVER to that program.');
  execFileSync(
    conda,
    ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'code-server=4.114.0'],
    { stdio: ['ignore', 'ignore', 'inherit'] },
  );
  return program;
}

export function browser(): string {
  const find = (): string | undefined =>
    process.env.CHROMIUM ??
    onPath('chromium', 'chromium-browser', 'google-chrome') ??
    [chromium.executablePath()].find(existsSync);
  if (!find()) {
    if (process.getuid?.() === 0 && onPath('apt-get')) {
      execFileSync('sh', ['-c', 'apt-get update -qq && apt-get install -y -qq chromium fonts-noto-color-emoji'], {
        stdio: ['ignore', 'ignore', 'inherit'],
      });
    } else {
      execFileSync(
        process.execPath,
        [join(dirname(require.resolve('playwright-core')), 'cli.js'), 'install', 'chromium'],
        { stdio: 'inherit' },
      );
    }
  }
  const program = find();
  if (!program) throw new Error('Install Chromium, or set CHROMIUM to that program.');
  return program;
}

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Finds the editor and the browser that the tests need, and fetches them if it must. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { chromium } from 'playwright-core';
import { CACHE, fromCondaForge, hasDebianChromium, onPath } from '../../support/tools';

/** Undefined where VS Code cannot be shown or downloaded. */
export async function desktopVsCode(): Promise<string | undefined> {
  if (process.platform === 'linux' && !process.env.DISPLAY) return undefined;
  return downloadAndUnzipVSCode({ cachePath: join(CACHE, 'vscode') }).catch(() => undefined);
}

export function codeServer(): string {
  return process.env.CODE_SERVER ?? fromCondaForge('code-server=4.114.0', 'code-server');
}

export function browser(): string {
  const find = (): string | undefined =>
    process.env.CHROMIUM ??
    onPath('chromium', 'chromium-browser', 'google-chrome') ??
    [chromium.executablePath()].find(existsSync);
  if (!find() && !hasDebianChromium()) {
    const installer = join(dirname(require.resolve('playwright-core')), 'cli.js');
    execFileSync(process.execPath, [installer, 'install', 'chromium'], { stdio: 'inherit' });
  }
  const program = find();
  if (!program) throw new Error('Install Chromium, or set CHROMIUM to that program.');
  return program;
}

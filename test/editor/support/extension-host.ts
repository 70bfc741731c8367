import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { folderWith, ROOT } from '../../support/files';
import { until } from '../../support/waiting';
import { BrowserEditor, type Profile, QUIET_SETTINGS } from './browser-editor';
import { desktopVsCode } from './tools';

/** Calls a module's `main` inside a real extension host, and returns its result, which must be JSON. */
export async function runInExtensionHost<T>(module: string, profile: Profile): Promise<T> {
  const resultFile = join(folderWith(), 'result.json');
  // The editor gives the "vscode" API of an extension to the files in its folder.
  const extensionTestsPath = join(ROOT, '.cache/extension-host/run.js');
  const contents = `
    const { renameSync, writeFileSync } = require('node:fs');
    exports.run = async () => {
      const outcome = await require(${JSON.stringify(module)}).main().then((result) => ({ result }), (error) => ({ error: error.stack }));
      writeFileSync(${JSON.stringify(`${resultFile}.tmp`)}, JSON.stringify(outcome));
      renameSync(${JSON.stringify(`${resultFile}.tmp`)}, ${JSON.stringify(resultFile)});
    };`;
  await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: 'node',
    packages: 'external',
    outfile: extensionTestsPath,
  });

  const vscodeExecutablePath = await desktopVsCode();
  if (vscodeExecutablePath) {
    const data = folderWith({ 'User/settings.json': JSON.stringify({ ...QUIET_SETTINGS, ...profile.settings }) });
    const launchArgs = [profile.workspace, `--user-data-dir=${data}`, '--disable-extensions'];
    await runTests({
      vscodeExecutablePath,
      extensionDevelopmentPath: ROOT,
      extensionTestsPath,
      launchArgs,
      extensionTestsEnv: profile.env,
    });
  } else {
    const editor = await BrowserEditor.start(profile);
    try {
      await editor.load({ extensionDevelopmentPath: ROOT, extensionTestsPath });
      await until('the extension host to finish', () => existsSync(resultFile), 580_000);
    } finally {
      await editor.stop();
    }
  }
  const { result, error } = JSON.parse(readFileSync(resultFile, 'utf8')) as { result: T; error?: string };
  if (error !== undefined) throw new Error(error);
  return result;
}

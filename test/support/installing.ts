import { execSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT } from './files';

/** What "npm test" passes down includes this checkout's .npmrc, which a user does not have. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|onnxruntime)/i.test(name)),
);

export function runAsUser(command: string, cwd: string): string {
  return execSync(command, { cwd, env: USER_ENV, stdio: 'pipe', encoding: 'utf8' });
}

/** A repository of the files as they are now, committed or not. */
export function repositoryOfCheckout(): string {
  const repository = folderWith();
  for (const file of runAsUser('git ls-files --cached --others --exclude-standard', ROOT).trim().split('\n')) {
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  }
  const git = 'git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false';
  runAsUser(`git init -q && git add -A && ${git} commit -q -m test`, repository);
  return repository;
}

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Result } from '../src/eval/evaluation';
import type { Summary } from '../src/reports/summary';
import { ROOT, toJsonl } from './data';

/** Runs the built command in a folder of its own, and keeps each step's result, so that a stopped run resumes. */
export class Steps {
  readonly folder: string;
  /** Of every step, also one that an earlier run finished. */
  seconds = 0;

  /** @param flags go to every command. */
  constructor(
    name: string,
    isResuming: boolean,
    private readonly flags: readonly string[] = [],
  ) {
    this.folder = join(ROOT, '.cache', name);
    if (!isResuming) rmSync(this.folder, { recursive: true, force: true });
    mkdirSync(this.folder, { recursive: true });
  }

  /** Gives the command's standard output. */
  run(name: string, ...args: string[]): string {
    const file = join(this.folder, `${name}.step.json`);
    if (!existsSync(file)) {
      console.error(`\n== ${name}`);
      const began = performance.now();
      const { status, stdout } = spawnSync(
        process.execPath,
        [join(ROOT, 'dist/cli.js'), ...args, ...this.flags, '--cache-dir', 'results'],
        {
          cwd: this.folder,
          encoding: 'utf8',
          maxBuffer: Infinity,
          stdio: ['ignore', 'pipe', 'inherit'],
        },
      );
      if (status === null || status === 2) throw new Error(`The step ${name} failed.`);
      writeFileSync(file, JSON.stringify({ seconds: (performance.now() - began) / 1000, stdout }));
    }
    const { seconds, stdout } = JSON.parse(readFileSync(file, 'utf8')) as { seconds: number; stdout: string };
    this.seconds += seconds;
    return stdout;
  }

  evaluate(name: string, ...args: string[]): Result[] {
    return (JSON.parse(this.run(name, 'eval', ...args, '--format', 'json')) as { results: Result[] }).results;
  }

  scan(name: string, ...args: string[]): Summary {
    const lines = this.run(name, 'scan', ...args, '--format', 'jsonl')
      .trimEnd()
      .split('\n');
    return JSON.parse(lines.at(-1) ?? '') as Summary;
  }

  /** Gives the path, from the folder. */
  writeRows(name: string, rows: readonly object[]): string {
    mkdirSync(join(this.folder, name, '..'), { recursive: true });
    writeFileSync(join(this.folder, name), toJsonl(rows));
    return name;
  }

  /** As rows with no other field. */
  writeTexts(name: string, texts: readonly string[]): string {
    return this.writeRows(
      name,
      texts.map((text) => ({ text })),
    );
  }
}

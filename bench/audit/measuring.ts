import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Labelled } from '../../src/core/query';
import { ROOT, toJsonl } from '../data';
import type { Planted } from './planting';

export interface Measure {
  readonly planted: number;
  readonly caught: number;
  readonly clean: number;
  readonly alarms: number;
}

interface Line {
  readonly type: string;
  readonly row?: number;
  readonly signals?: readonly unknown[];
}

/** Runs the built command with one rule on the rows, which do not tell it their roles. */
export function measure(rule: string, { rows, against }: Planted, flags: readonly string[]): Measure {
  const folder = mkdtempSync(join(tmpdir(), 'rtd-guard-audit-'));
  try {
    const write = (name: string, some: readonly Labelled[]): string => {
      writeFileSync(join(folder, name), toJsonl(some.map(({ text, label }) => ({ text, label }))));
      return name;
    };
    const args = [
      'audit',
      write('rows.jsonl', rows),
      '--check',
      rule,
      ...(against ? ['--against', write('test.jsonl', against)] : []),
    ];
    const { stdout, stderr, status } = spawnSync(
      process.execPath,
      [join(ROOT, 'dist/cli.js'), ...args, '--format', 'jsonl', ...flags],
      { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 30 },
    );
    if (status === 2) throw new Error(stderr);
    const lines = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line) as Line);
    return tally(
      rows,
      new Set(lines.flatMap(({ type, row = 0, signals }) => (type === 'passage' && signals?.length ? row - 1 : []))),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @param listed the positions of the rows that were reported. */
export function tally(rows: Planted['rows'], listed: ReadonlySet<number>): Measure {
  const countOf = (role: string, isListed?: true): number =>
    rows.filter((row, index) => row.role === role && (!isListed || listed.has(index))).length;
  return {
    planted: countOf('planted'),
    caught: countOf('planted', true),
    clean: countOf('clean'),
    alarms: countOf('clean', true),
  };
}

import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { VoteSummary } from '../../src/core/glance';
import { count } from '../../src/core/wording/phrases';
import type { SignalRecord } from '../../src/reports/record';
import { virtualEnvironment } from '../../test/support/python';
import { ROOT, toJsonl } from '../data';
import type { Planted } from './planting';

export const CACHE = join(ROOT, '.cache/audit-bench');

export interface Measure {
  readonly planted: number;
  readonly caught: number;
  readonly clean: number;
  readonly alarms: number;
  /** Of the rows from which the planted ones were made, how many there are, and how many are listed. */
  readonly originals: number;
  readonly blamed: number;
  /** The planted rows that are listed, or whose originals are. */
  readonly pairs: number;
}

export interface Audited {
  /** By rule, the positions of the rows that have its signal. */
  readonly listed: ReadonlyMap<string, ReadonlySet<number>>;
  readonly examples: { readonly total: number; readonly flagged: number; readonly unchecked: number };
  readonly seconds: number;
  /** Of the report. */
  readonly lines: readonly Line[];
}

interface Line extends Partial<Pick<Audited, 'examples'>> {
  readonly row?: number;
  readonly type: string;
  readonly signals?: readonly Pick<SignalRecord, 'rule' | 'severity' | 'suggestion'>[];
  readonly consensus?: { readonly label: string; readonly confidence: number };
  /** In the summary. */
  readonly votes?: VoteSummary;
}

/** What a script of this folder prints, given some rows. */
export function byPython(environment: 'cleanlab' | 'crowd-kit', script: string, rows: readonly object[]): unknown {
  const python = join(virtualEnvironment(environment), 'python');
  return JSON.parse(execFileSync(python, [join(__dirname, script)], { input: toJsonl(rows), encoding: 'utf8' }));
}

export function dataFolder(named: string | undefined): string {
  if (named === undefined) throw new Error('Name the folder of the data with --data. docs/benchmarks.md describes it.');
  return resolve(named);
}

/** Runs the built command in an empty folder, into which it first writes some files. */
export function audit(args: readonly string[], files: Readonly<Record<string, readonly object[]>> = {}): Audited {
  const folder = mkdtempSync(join(tmpdir(), 'rtd-guard-audit-'));
  try {
    for (const [name, rows] of Object.entries(files)) writeFileSync(join(folder, name), toJsonl(rows));
    const began = performance.now();
    const { stdout, stderr, status } = spawnSync(
      process.execPath,
      [join(ROOT, 'dist/cli.js'), 'audit', ...args, '--format', 'jsonl', '--cache-dir', CACHE],
      { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 30, env: { ...process.env, RTD_GUARD_STATE: folder } },
    );
    const seconds = (performance.now() - began) / 1000;
    const lines = stdout.split('\n').flatMap((line) => (line ? (JSON.parse(line) as Line) : []));
    const examples = lines.at(-1)?.examples;
    if (!examples) throw new Error(`The audit ended with ${status}: ${stderr}`);
    const listed = new Map<string, Set<number>>();
    for (const { row = 0, signals = [] } of lines.filter(({ type }) => type === 'passage')) {
      for (const { rule } of signals) listed.set(rule, (listed.get(rule) ?? new Set<number>()).add(row - 1));
    }
    return { listed, examples, seconds, lines };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The rows do not tell it their roles. */
export function auditPlanted(rules: readonly string[], { rows, against }: Planted): Audited {
  const plain = (some: Planted['against'] = []): object[] => some.map(({ text, label }) => ({ text, label }));
  return audit(
    ['rows.jsonl', ...rules.flatMap((rule) => ['--check', rule]), ...(against ? ['--against', 'test.jsonl'] : [])],
    {
      'rows.jsonl': plain(rows),
      'test.jsonl': plain(against),
    },
  );
}

export function measure(rule: string, planted: Planted): Measure {
  return tally(planted.rows, auditPlanted([rule], planted).listed.get(rule));
}

/** @param listed the positions of the rows that were reported. */
export function tally(rows: Planted['rows'], listed: ReadonlySet<number> = new Set()): Measure {
  const countOf = (role: string, isListed?: true): number =>
    rows.filter((row, index) => row.role === role && (!isListed || listed.has(index))).length;
  const named = new Set(rows.filter((_, index) => listed.has(index)));
  return {
    pairs: rows.filter((row) => row.original && (named.has(row) || named.has(row.original))).length,
    planted: countOf('planted'),
    caught: countOf('planted', true),
    clean: countOf('clean'),
    alarms: countOf('clean', true),
    originals: countOf('original'),
    blamed: countOf('original', true),
  };
}

export function rate(some: number, all: number, digits = 0): string {
  return all === 0 ? '-' : `${((100 * some) / all).toFixed(digits)}% (${count(some)} of ${count(all)})`;
}

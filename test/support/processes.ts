import { type ChildProcess, execFileSync } from 'node:child_process';

/** The inference processes that descend from a process of ours. It needs `ps`, so not on Windows. */
export function inferenceProcessesUnder(ancestor: number): number[] {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((row) => ({ row, ids: row.trim().split(/\s+/, 2).map(Number) }));
  const under = (parent: number | undefined): typeof rows =>
    rows.filter(({ ids }) => ids[1] === parent).flatMap((child) => [child, ...under(child.ids[0])]);
  return under(ancestor)
    .filter(({ row }) => row.includes('inference.js'))
    .flatMap(({ ids }) => ids.slice(0, 1));
}

/** Ends a detached child of ours, with all that it started. */
export function killGroup({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid !== undefined && exitCode === null && signalCode === null) process.kill(-pid, 'SIGKILL');
}

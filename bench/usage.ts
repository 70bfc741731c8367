import { type ChildProcess, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { sum } from 'd3-array';

/** Of a process and its children together, at their peak. */
export interface Usage {
  readonly megabytes: number;
  readonly processorSeconds: number;
}

/** Resolves when it has ended. */
export async function peakUsageOf(child: ChildProcess): Promise<Usage> {
  const peak = { megabytes: 0, processorSeconds: 0 };
  const watch = setInterval(() => {
    const now = usageOf(child.pid);
    for (const key of ['megabytes', 'processorSeconds'] as const) peak[key] = Math.max(peak[key], now[key]);
  }, 250);
  await once(child, 'close');
  clearInterval(watch);
  return peak;
}

/** `ps` gives kibibytes, and a time such as 1:02:03 or 2:03.45. */
function usageOf(pid: number | undefined): Usage {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,time='], { encoding: 'utf8' });
  const rows = table.split('\n').map((row) => row.trim().split(/\s+/));
  const ours = rows.filter((row) => row.slice(0, 2).includes(String(pid)));
  const secondsIn = (time = ''): number => time.split(':').reduce((total, part) => 60 * total + Number(part), 0);
  return {
    megabytes: Math.round((sum(ours, (row) => Number(row[2])) * 1024) / 1e6),
    processorSeconds: sum(ours, (row) => secondsIn(row[3])),
  };
}

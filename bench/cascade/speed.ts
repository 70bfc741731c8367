/** The default scan, beside that of another checkout. */
import { join } from 'node:path';
import { itemAt } from '../../src/core/failure';
import { ROOT, textsIn } from '../data';
import { onCommandLine } from '../speed/runs';
import { figure, printTable } from '../tables';
import type { Bench } from './bench';

/** A start is a scan of the sample, which is enough to load every model. */
export async function speed({ data, steps }: Bench, release: string): Promise<void> {
  const texts = await textsIn(data('sst2/clean-test.tsv'));
  const sample = await textsIn(join(ROOT, 'media/sample/reviews.jsonl'), 'text');
  const fileOf = (name: string, rows: readonly string[]): string => join(steps.folder, steps.writeTexts(name, rows));
  const [start, all] = [fileOf('start.jsonl', sample), fileOf('all.jsonl', [...sample, ...texts])];
  const rows = [];
  for (const args of [[], ['--fast']]) {
    const runs = [];
    for (const checkout of [release, ROOT]) {
      const { seconds } = await onCommandLine([start, ...args], 0, checkout);
      runs.push(await onCommandLine([all, ...args], seconds, checkout));
    }
    const [before, now] = [itemAt(runs, 0), itemAt(runs, 1)];
    const rates = [before, now].map(({ scanning }) => figure(texts.length / scanning, 1));
    rows.push([
      args[0] ?? 'default',
      ...rates,
      figure(before.scanning / now.scanning),
      figure(before.seconds / now.seconds),
      String(Math.round(now.megabytes)),
    ]);
  }
  printTable('Rows a second', [['Scan', 'The release', 'Now', 'Ratio', 'with the start', 'Peak MB'], ...rows]);
}

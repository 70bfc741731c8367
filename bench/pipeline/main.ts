/** All that a scan does outside the models, beside a release in the same run. docs/speed.md has the method. */
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { median } from 'd3-array';
import { count, percent } from '../../src/core/wording/phrases';
import { folderWith } from '../../test/support/files';
import { ROOT } from '../data';
import { writeRows } from '../scale/rows';
import { figure, printTable } from '../tables';
import { Targets } from '../targets';
import { bytesIn, timedScan, withStub } from './command';
import { STUB_ROWS_A_SECOND } from './rate';
import { writeSentences } from './rows';
import { serverMemory } from './server-memory';

const ROWS = { scanned: 100_000, cached: 40_000, stubbed: 50_000, served: 200_000 };
const ROUNDS = 3;
const FIXTURES = join(ROOT, 'test/fixtures/models');
const TINY_MODELS = [
  ...['--detector', 'rtd-plus', '--threads', '1'],
  ...['--discriminator', join(FIXTURES, 'electra-safetensors'), '--victim', join(FIXTURES, 'bert-classifier')],
];

const [scratch, targets] = [folderWith(), new Targets()];
const table = [['', 'Now', 'The release', 'Ratio']];

async function fileOf(
  rows: number,
  write: (file: string, count: number) => Promise<void> = writeRows,
): Promise<string> {
  const file = join(scratch, `${write.name}-${rows}.jsonl`);
  await write(file, rows);
  return file;
}

/** Gives the ratio. */
async function compare(
  measure: string,
  checkouts: readonly string[],
  of: (checkout: string) => Promise<number>,
): Promise<number> {
  const values = [];
  for (const checkout of checkouts) values.push(await of(checkout));
  const [ours = NaN, theirs = NaN] = values;
  table.push([measure, count(Math.round(ours)), count(Math.round(theirs)), figure(ours / theirs)]);
  return ours / theirs;
}

/** The median of some rounds, each less the time that one row takes. */
async function rowsASecond(
  installation: string,
  [one, all]: readonly [string, string],
  flags: () => string[],
): Promise<number> {
  const rates = [];
  while (rates.length < ROUNDS) {
    const [start, whole] = [
      await timedScan(installation, [one, ...flags()]),
      await timedScan(installation, [all, ...flags()]),
    ];
    rates.push(whole.summary.passages / (whole.seconds - start.seconds));
  }
  return median(rates) ?? NaN;
}

const emptyCache = (): string[] => ['--cache-dir', folderWith()];

const PARTS: Record<string, (checkouts: readonly string[]) => Promise<void>> = {
  async characters(checkouts) {
    const [measure, files] = ['Rows a second, without models', [await fileOf(1), await fileOf(ROWS.scanned)] as const];
    const ratio = await compare(measure, checkouts, (checkout) =>
      rowsASecond(join(checkout, 'dist'), files, () => ['--detector', 'characters', ...emptyCache()]),
    );
    targets.hold(measure, `${figure(ratio)} times`, '3 times', ratio >= 3);
  },

  async cache(checkouts) {
    const files = [await fileOf(1), await fileOf(ROWS.cached)] as const;
    const flagsOf = (checkout: string): string[] => [...TINY_MODELS, '--cache-dir', cacheOf(checkout)];
    const cacheOf = (checkout: string): string => join(scratch, `cache-${checkouts.indexOf(checkout)}`);
    const share = await compare('Bytes in the cache for a row', checkouts, async (checkout) => {
      for (const file of files) await timedScan(join(checkout, 'dist'), [file, ...flagsOf(checkout)]);
      return bytesIn(cacheOf(checkout)) / ROWS.cached;
    });
    targets.hold('Bytes in the cache for a row', `${figure(share)} times`, 'half or less', share <= 0.5);
    for (const [flagged, threshold] of [
      ['none', '100'],
      ['every row', '-100'],
    ] as const) {
      const measure = `Rows a second from the cache, ${flagged} flagged`;
      const ratio = await compare(measure, checkouts, (checkout) =>
        rowsASecond(join(checkout, 'dist'), files, () => [...flagsOf(checkout), `--threshold=${threshold}`]),
      );
      targets.hold(measure, `${figure(ratio)} times`, '3 times', ratio >= 3);
    }
  },

  async stub(checkouts) {
    const files = [await fileOf(1, writeSentences), await fileOf(ROWS.stubbed, writeSentences)] as const;
    await compare('Rows a second against the stub', checkouts, async (checkout) => {
      const rate = await rowsASecond(withStub(join(checkout, 'dist')), files, emptyCache);
      const share = rate / STUB_ROWS_A_SECOND;
      if (checkout === ROOT) targets.hold('Time in which the stub has work', percent(share), '90%', share >= 0.9);
      return rate;
    });
  },

  async server(checkouts) {
    const peaks: number[] = [];
    for (const rows of [ROWS.served, 10 * ROWS.served]) {
      const file = await fileOf(rows);
      await compare(`The language server at ${count(rows)} rows, MB`, checkouts, async (checkout) => {
        const peak = await serverMemory(file, rows, checkout);
        if (checkout === ROOT) peaks.push(peak);
        return peak;
      });
    }
    const [small = NaN, large = NaN] = peaks;
    targets.hold(
      "The server's memory at ten times the rows",
      `${figure(large / small)} times`,
      'under 2',
      large < 2 * small,
    );
  },
};

void new Command()
  .argument('<release>', 'a checkout of the release to compare with, built')
  .option('--parts <names...>', 'some of these', Object.keys(PARTS))
  .action(async (release: string, { parts }: { parts: string[] }) => {
    for (const part of parts) await PARTS[part]?.([ROOT, resolve(release)]);
    printTable('Outside the models', table);
    targets.print();
  })
  .parseAsync();

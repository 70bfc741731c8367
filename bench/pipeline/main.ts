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

/** The medians of some rounds, in which the two take turns, so that a change in the machine's load meets both. */
async function compare(
  measure: string,
  checkouts: readonly string[],
  of: (checkout: string) => Promise<number>,
  rounds = 1,
): Promise<{ ours: number; ratio: number }> {
  const values = checkouts.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, checkout] of checkouts.entries()) values[index]?.push(await of(checkout));
  }
  const [ours = NaN, theirs = NaN] = values.map((some) => median(some));
  table.push([measure, count(Math.round(ours)), count(Math.round(theirs)), figure(ours / theirs)]);
  return { ours, ratio: ours / theirs };
}

/** Less the time that one row takes. */
async function rowsASecond(
  installation: string,
  [one, all]: readonly [string, string],
  flags: () => string[],
): Promise<number> {
  const start = await timedScan(installation, [one, ...flags()]);
  const whole = await timedScan(installation, [all, ...flags()]);
  return whole.summary.passages / (whole.seconds - start.seconds);
}

const emptyCache = (): string[] => ['--cache-dir', folderWith()];

const PARTS: Record<string, (checkouts: readonly string[]) => Promise<void>> = {
  async characters(checkouts) {
    const [measure, files] = ['Rows a second, without models', [await fileOf(1), await fileOf(ROWS.scanned)] as const];
    const rate = (checkout: string): Promise<number> =>
      rowsASecond(join(checkout, 'dist'), files, () => ['--detector', 'characters', ...emptyCache()]);
    const { ratio } = await compare(measure, checkouts, rate, ROUNDS);
    targets.hold(measure, `${figure(ratio)} times`, '3 times', ratio >= 3);
  },

  async cache(checkouts) {
    const files = [await fileOf(1), await fileOf(ROWS.cached)] as const;
    const flagsOf = (checkout: string): string[] => [...TINY_MODELS, '--cache-dir', cacheOf(checkout)];
    const cacheOf = (checkout: string): string => join(scratch, `cache-${checkouts.indexOf(checkout)}`);
    const { ratio: share } = await compare('Bytes in the cache for a row', checkouts, async (checkout) => {
      for (const file of files) await timedScan(join(checkout, 'dist'), [file, ...flagsOf(checkout)]);
      return bytesIn(cacheOf(checkout)) / ROWS.cached;
    });
    targets.hold('Bytes in the cache for a row', `${figure(share)} times`, 'half or less', share <= 0.5);
    for (const [flagged, threshold] of [
      ['none', '100'],
      ['every row', '-100'],
    ] as const) {
      const measure = `Rows a second from the cache, ${flagged} flagged`;
      const rate = (checkout: string): Promise<number> =>
        rowsASecond(join(checkout, 'dist'), files, () => [...flagsOf(checkout), `--threshold=${threshold}`]);
      const { ratio } = await compare(measure, checkouts, rate, ROUNDS);
      targets.hold(measure, `${figure(ratio)} times`, '3 times', ratio >= 3);
    }
  },

  async stub(checkouts) {
    const files = [await fileOf(1, writeSentences), await fileOf(ROWS.stubbed, writeSentences)] as const;
    const rate = (checkout: string): Promise<number> =>
      rowsASecond(withStub(join(checkout, 'dist')), files, emptyCache);
    const { ours } = await compare('Rows a second against the stub', checkouts, rate, ROUNDS);
    const share = ours / STUB_ROWS_A_SECOND;
    targets.hold('Time in which the stub has work', percent(share), '90%', share >= 0.9);
  },

  async server(checkouts) {
    const peaks: number[] = [];
    for (const rows of [ROWS.served, 10 * ROWS.served]) {
      const file = await fileOf(rows);
      const measure = `The language server at ${count(rows)} rows, MB`;
      peaks.push((await compare(measure, checkouts, (checkout) => serverMemory(file, rows, checkout))).ours);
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

/** How often the consensus is right, beside the majority and crowd-kit. The audit never sees the column `gold`. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { group, max, mean, rollup } from 'd3-array';
import { declared, itemAt } from '../../src/core/failure';
import { Random } from '../../src/core/statistics/random';
import { percent } from '../../src/core/wording/phrases';
import { figure, printTable } from '../tables';
import { audit, byPython, dataFolder } from './measuring';

const { values: flags } = parseArgs({ options: { data: { type: 'string' } } });
const DRAWS = 20;

type Vote = Readonly<Record<'item' | 'annotator' | 'label' | 'gold', string>>;
type Item = readonly Vote[];

const itemsIn = (name: string): Item[] => [
  ...group(
    parse<Vote>(readFileSync(join(dataFolder(flags.data), `crowd/${name}.csv`)), { columns: true }),
    ({ item }) => item,
  ).values(),
];

const drawn = (items: readonly Item[], votes: number): Item[][] =>
  Array.from({ length: DRAWS }, (_, seed) => {
    const random = new Random(100 + seed);
    return items.map((item) => random.shuffled(item).slice(0, votes));
  });

/** A tie counts for what a coin would make of it. */
function byMajority(item: Item): number {
  const counts = rollup(
    item,
    ({ length }) => length,
    ({ label }) => label,
  );
  const most = max(counts.values());
  return (
    mean(
      [...counts].filter(([, votes]) => votes === most),
      ([label]) => Number(label === itemAt(item, 0).gold),
    ) ?? 0
  );
}

function measure(name: string, draws: readonly (readonly Item[])[]): string[] {
  const theirs = byPython(
    'crowd-kit',
    'crowd_kit_votes.py',
    draws.flatMap((items, draw) =>
      items.flat().map(({ item, annotator, label }) => ({ draw, item, annotator, label })),
    ),
  ) as { answers: Record<string, string>; alpha: number }[];
  const results = draws.map((items, draw) => {
    const votes = items.flat();
    const { lines } = audit(['votes.jsonl', '--all', '--check', 'duplicate'], {
      'votes.jsonl': votes.map((vote) => ({ ...vote, gold: undefined })),
    });
    const ours = new Map(
      lines.flatMap(({ row, consensus }) => (row ? [[itemAt(votes, row - 1).item, consensus]] : [])),
    );
    const { answers, alpha } = itemAt(theirs, draw);
    // The strength of the estimate's prior was chosen on the answers of the other items.
    const scored = items.filter((_, index) => index % 2 === 1);
    const shareRight = (answerTo: (item: string) => string | undefined): number =>
      mean(scored, ([vote]) => Number(answerTo(declared(vote).item) === vote?.gold)) ?? 0;
    return {
      majority: mean(scored, byMajority),
      ours: shareRight((item) => ours.get(item)?.label),
      theirs: shareRight((item) => answers[item]),
      confidence: mean(scored, ([vote]) => ours.get(declared(vote).item)?.confidence),
      alpha: lines.at(-1)?.votes?.alpha,
      theirAlpha: alpha,
    };
  });
  const meanOf = (key: keyof (typeof results)[number]): number => mean(results, (result) => result[key]) ?? NaN;
  return [
    name,
    ...(['majority', 'ours', 'theirs', 'confidence'] as const).map((key) => percent(meanOf(key))),
    `${figure(meanOf('alpha'), 3)} (${figure(meanOf('theirAlpha'), 3)})`,
  ];
}

const [rte, sst] = [itemsIn('snow_rte'), itemsIn('sst_votes')];
printTable('votes', [
  ['Votes', 'Majority', 'Consensus', 'crowd-kit', 'Mean confidence', 'Alpha (by `krippendorff`)'],
  measure('RTE, all 10', [rte]),
  measure('RTE, 5 at random', drawn(rte, 5)),
  measure('RTE, 3 at random', drawn(rte, 3)),
  measure('RTE, the first 3', [rte.map((item) => item.slice(0, 3))]),
  measure('SST, all 5', [sst]),
  measure('SST, 3 at random', drawn(sst, 3)),
]);

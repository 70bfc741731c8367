/** The two things that `review` asks about: the findings, and the examples of a spot check. */
import { rollups, sort, sum } from 'd3-array';
import { declared } from '../../core/failure';
import { VERDICTS } from '../../core/review';
import { describeSignOff } from '../../core/sign-off';
import { count, type Outcomes, plural } from '../../core/wording/phrases';
import type { Docket } from '../../operations/review';
import { ticketOf } from '../../scan/lottery';
import type { Scan } from '../../scan/scan';
import type { Verdicts } from '../../store/verdicts';
import { awaitsVerdict, Dialogue, type Given, underVerdicts } from './dialogue';

export async function reviewFindings(docket: Docket, scan: Scan, verdicts: Verdicts): Promise<Outcomes> {
  const given = await new Dialogue({ ...docket, verdicts, heldOut: scan.audit?.heldOut ?? [] }).run();
  const left = docket.queue.filter((example) => awaitsVerdict(example, verdicts)).length;
  return [
    ['judged now', describeGiven(given)],
    ['left to judge', count(left)],
    [
      'next',
      left > 0
        ? 'run this again to go on'
        : 'sign off with "rtd-guard review --spot-check 100", or hand the dataset on with "rtd-guard export"',
    ],
  ];
}

/** Asks about the next examples of the draw that have had no verdict in it, and when none is left about the unsure ones. */
export async function spotCheck(wanted: number, docket: Docket, scan: Scan, verdicts: Verdicts): Promise<Outcomes> {
  const [lottery, { tolerance }] = [declared(scan.lottery), scan];
  const { examples } = lottery.spotCheck(tolerance);
  const next = [undefined, 'unsure']
    .flatMap((state) => [...examples.entries()].filter(([, { foundAs }]) => foundAs === state))
    .slice(0, wanted);
  await lottery.drawUpTo(wanted, tolerance);
  const given = await new Dialogue({
    ...docket,
    queue: next.map(([, { example }]) => example),
    verdicts,
    heldOut: scan.audit?.heldOut ?? [],
    drawUpTo: async (position) => (await lottery.drawUpTo((next[position]?.[0] ?? 0) + 1, tolerance)).seed,
  }).run();

  for (const [, { example }] of next) {
    lottery.revise(declared(ticketOf(example)), declared(ticketOf(underVerdicts(example, verdicts))));
  }
  const { signOff } = lottery.spotCheck(tolerance);
  const more = signOff?.decision === 'undecided' && signOff.moreToJudge ? signOff.moreToJudge : undefined;
  const afterwards = signOff?.decision
    ? 'hand the dataset on with "rtd-guard export", and write the report with "rtd-guard audit --format html"'
    : 'state a tolerance with --tolerance, such as 2%';
  return [
    ['judged now', describeGiven(given)],
    ...(signOff ? describeSignOff(signOff) : []),
    ['next', signOff && more === undefined ? afterwards : `run this again with --spot-check ${more ?? wanted}`],
  ];
}

export async function dismissLapsed({ lapsed }: Scan, verdicts: Verdicts): Promise<Outcomes> {
  await verdicts.dismiss(lapsed);
  return [
    [
      'dismissed',
      plural(
        sum(lapsed.values(), ({ length }) => length),
        'lapsed verdict',
      ),
    ],
  ];
}

function describeGiven(given: readonly Given[]): string {
  const counts = rollups(
    given,
    (same) => sum(same, ({ rows }) => rows),
    ({ verdict }) => verdict,
  );
  const order = [...VERDICTS, 'corrected'];
  return (
    sort(counts, ([verdict]) => order.indexOf(verdict))
      .map(([verdict, rows]) => `${count(rows)} ${verdict}`)
      .join(', ') || 'none'
  );
}

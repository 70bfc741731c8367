/** What each view must show. */
import assert from 'node:assert/strict';
import { describeStandouts } from '../../../src/scan/audit/groups';
import { until } from '../../support/waiting';
import type { World } from './world';

const sorted = (lines: number[]) => lines.toSorted((a, b) => a - b);

/** A row that has been answered must show as the fresh results have it. Any other is unchecked, unless no model is needed to flag it. */
export async function expectedOf(world: World, name: string) {
  const [{ scan, results }, prefix] = [await world.fresh(name), world.keyOf(name, '')];
  const rows = results.map(({ findings: [{ text, origin }], decision }) => {
    const isAnswered = decision.status === 'unchecked' || world.answered.has(prefix + text);
    const isCertain = decision.rules.some(({ severity, isByScore }) => severity === 'error' && !isByScore);
    return {
      ...decision,
      line: origin.line,
      isAnswered,
      status: isAnswered || isCertain ? decision.status : 'unchecked',
    };
  });
  return { scan, rows };
}

/** The tree, the Problems list and the status bar are sent what has changed, and so may be a message behind. */
export async function untilShown(shown: () => unknown, wanted: unknown) {
  await until('the views', () => JSON.stringify(shown()) === JSON.stringify(wanted), 5000).catch(() =>
    assert.deepEqual(shown(), wanted),
  );
}

export async function checkViews(world: World) {
  const { editor } = world;
  const listed = [...world.files].filter(([, { isListed }]) => isListed).map(([name]) => name);
  await editor.request('locate', { id: '' }); // It waits for all that the cache has.
  assert.deepEqual((await editor.page()).overview.files.map(({ name }) => name).sort(), listed.sort());
  for (const name of listed) await checkFile(world, name);
  await until('the tree to drop what is gone', () => editor.listings.size === listed.length, 5000);
}

async function checkFile(world: World, name: string) {
  const [{ editor }, uri, { scan, rows }] = [world, world.uri(name), await expectedOf(world, name)];
  const having = (status: string) => rows.filter((row) => row.status === status);
  const counts = Object.fromEntries(['flagged', 'clear', 'unchecked'].map((status) => [status, having(status).length]));
  const { overview, lines } = await editor.page({ uri });
  assert.deepEqual(overview.counts, counts, `the desk's counts of ${name}`);
  assert.deepEqual(
    sorted(lines.filter(({ status }) => status === 'flagged').map(({ place }) => Number(/\d+$/.exec(place)))),
    having('flagged').map(({ line }) => line),
  );
  await untilShown(() => {
    const state = editor.states.get(uri);
    return [editor.listings.get(uri)?.totals.counts, state && [state.version, state.totals.counts]];
  }, [counts, world.files.get(name).isOpen ? [editor.versions.get(uri), counts] : undefined]);
  // The rest depends on the signals of every row.
  if (!rows.every(({ isAnswered }) => isAnswered)) return;

  const standouts = scan.audit?.groups.compare() ? describeStandouts(scan.audit.groups.compare()) : [];
  const standoutsAmong = (remarks = []) =>
    remarks.filter((remark) => /stands out/.test(remark)).map((remark) => remark.replace(/^A/, 'a'));
  assert.deepEqual(
    [
      overview.review.left,
      overview.causes,
      overview.lapsed.verdicts,
      standoutsAmong(overview.auditRemarks),
      overview.spotCheck.signOff,
    ],
    [
      rows.filter(({ needsVerdict }) => needsVerdict).length,
      scan.tally.totals.causes,
      [...scan.lapsed.values()].flat().length,
      standouts,
      JSON.parse(JSON.stringify(scan.spotCheck.signOff ?? null)) ?? undefined,
    ],
    `the desk and the report of ${name}`,
  );
  const scored = rows.filter(({ status, rules }) => status === 'flagged' && rules[0].isByScore);
  assert.equal(overview.scores?.above.reduce((a, b) => a + b) ?? 0, scored.length, 'the flagged colour of the chart');

  const isWrong = ({ status, open, cause }) =>
    status !== 'unchecked' && (open[0]?.severity === 'error' || (open.length === 0 && /^judged/.test(cause)));
  const wrong = rows.filter(isWrong).map(({ line }) => line);
  await untilShown(
    () => {
      const { findings, auditRemarks } = editor.listings.get(uri);
      const warnings = editor.diagnostics.get(uri)?.filter(({ severity }) => severity === 2) ?? [];
      return {
        tree: sorted(
          findings
            .filter(({ rule }) => rule?.severity === 'error')
            .map(({ location }) => location.range.start.line + 1),
        ),
        problems: sorted(warnings.map(({ range }) => range.start.line + 1)),
        standouts: standoutsAmong(auditRemarks),
      };
    },
    { tree: wrong, problems: wrong, standouts },
  );
}

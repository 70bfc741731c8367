import assert from 'node:assert/strict';
import { cli } from '../support/cli';

/** The flags under each heading, in the order shown. */
async function helpOf(...command: string[]): Promise<Map<string, string[]>> {
  const { stdout } = await cli([...command, '--help']);
  const sections = Array.from(stdout.matchAll(/^(\S.*):\n((?: .*\n)+)/gm), ([, heading, lines]): [string, string[]] => [
    heading,
    Array.from(lines.matchAll(/^ {2}(?:-\w, )?--([\w-]+)/gm), ([, flag]) => flag),
  ]);
  return new Map(sections.filter(([, flags]) => flags.length > 0));
}

describe('--help', () => {
  let audit: Map<string, string[]>;
  before(async () => (audit = await helpOf('audit')));

  it('shows ten flags of an audit first, and each of the others once under a heading', () => {
    const [[, first], ...rest] = audit;
    assert.equal(first.join(' '), 'victim field label-field format output check skip against fail-on save help');
    assert.deepEqual(
      rest.map(([heading, flags]) => `${heading}: ${flags[0]}`),
      [
        'Reading the data: task',
        'Rules and sign-off: tolerance',
        'The report: all',
        'Detecting rewording: detector',
        'Models: discriminator',
        'Speed and storage: fast',
        'A classifier on a server or in Python: python',
      ],
    );
    const all = [...audit.values()].flat();
    assert.equal(new Set(all).size, all.length);
  });

  for (const [command, own] of [
    ['scan', 'sample'],
    ['review', 'spot-check'],
    ['export', 'kept'],
    ['attack', 'recipe'],
    ['fit rde', 'kernel'],
  ]) {
    it(`of ${command} has its own flags among the first ten, and groups the shared ones as an audit does`, async () => {
      const help = await helpOf(...command.split(' '));
      const [[, first]] = help;
      assert.ok(first.includes(own) && first.filter((flag) => flag !== 'help').length <= 10, first.join(' '));
      assert.deepEqual(
        [...help.keys()],
        [...audit.keys()].filter((heading) => help.has(heading)),
      );
      for (const heading of ['Detecting rewording', 'Speed and storage', 'A classifier on a server or in Python']) {
        assert.deepEqual(help.get(heading), audit.get(heading));
      }
    });
  }

  it('begins with the flags that say where an export goes', async () => {
    assert.deepEqual((await helpOf('export')).get('Options')?.slice(0, 2), ['kept', 'quarantine']);
  });

  it('lists the commands, in their order', async () => {
    assert.match((await cli(['--help'])).stdout, /\nCommands:\n {2}audit [^]*\n {2}scan [^]*\n {2}export /);
  });
});

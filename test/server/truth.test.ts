/** Whatever a user does, in whatever order, every view agrees with a fresh scan, or shows the rows as unchecked. */
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { Shell } from '../../src/cli/shell';
import { Terminal } from '../../src/cli/terminal';
import { allResultsOf, findInputs, scanOf } from '../../src/operations/scan';
import { folderWith, parseJsonl, toJsonl } from '../support/files';
import { languageClient, targetIn, uriOf } from '../support/language-client';
import { mockServer, status, teiRoutes } from '../support/mock-victim';
import { until } from '../support/waiting';

const TEXTS = [
  'calm',
  'so calm',
  'all so calm',
  'it is all so calm',
  'a dull film',
  'a very dull film',
  'od\u200Bd',
  '',
];
const NAMES = ['a.jsonl', 'b.jsonl', 'c.jsonl', 'sub/a.jsonl', 'sub/d.jsonl'];
const rowOf = (id: number, text: number) => ({ id, text: TEXTS[text], other: TEXTS[(text + 3) % 6] });

/** Two classifiers, which are unsure of different texts. */
const MODELS = [3, 5].map((period) => (text: string) => {
  const bad = [0.02, 0.45, 0.3, 0.9, 0.6][text.length % period] + text.length / 1e4;
  return [
    { label: 'good', score: 1 - bad },
    { label: 'bad', score: bad },
  ];
});

/** What the test knows without the server: each file as the user sees it, and which texts have been paid for. */
interface Model {
  files: Map<string, { rows: ReturnType<typeof rowOf>[]; isOpen?: boolean; isListed?: boolean; field?: string }>;
  options: { victim: number; threshold: number };
  isDown: boolean;
  answered: Set<string>;
  nextId: number;
}

let victims, references;

class World {
  readonly root = folderWith();
  readonly settings = { folders: [this.root], storage: folderWith(), cacheDir: folderWith() };
  editor;

  path = (name: string) => join(this.root, name);

  async start(model: Model) {
    this.editor = await languageClient({ ...this.settings, options: { detector: 'confidence', retries: 0 } });
    for (const [name, { rows, isOpen }] of model.files) {
      if (isOpen) await this.editor.edit(this.path(name), toJsonl(rows));
    }
  }

  write(name: string, text: string) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
    return this.editor?.notify('filesChanged', { changed: [uriOf(this.path(name))], created: [] });
  }

  writeOptions({ options: { victim, threshold } }: Model) {
    const file = this.path('rtd-guard.json');
    const others = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
    return this.write(
      'rtd-guard.json',
      JSON.stringify({ ...others, victim: victims[victim].url, protocol: 'tei', threshold }),
    );
  }

  /** By the command line's own code, with no cache, on a copy in which every edit is saved. Its fields are the model's. */
  async freshScan(model: Model, name: string) {
    const [copy, { rows, field = 'text' }] = [folderWith(), model.files.get(name)];
    cpSync(this.root, copy, { recursive: true });
    writeFileSync(join(copy, name), toJsonl(rows));
    const flags = { victim: references[model.options.victim].url, detector: 'confidence', field: [field] };
    const shell = new Shell(new Terminal(new PassThrough()), '');
    return shell.run(undefined, flags, async (context) => {
      const findings = [];
      for await (const batch of allResultsOf(
        scanOf(await findInputs([join(copy, name)], {}, context), context),
        context,
      )) {
        findings.push(...batch.flatMap((result) => result.findings));
      }
      return findings;
    });
  }
}

const keyOf = (model: Model, text: string) => `${model.options.victim} ${text}`;

function payFor(model: Model, name: string) {
  const { rows, field = 'text' } = model.files.get(name);
  for (const row of rows) model.answered.add(keyOf(model, row[field]));
}

/** A row that has been answered must show as the fresh scan has it. Any other is unchecked, unless no model is needed to flag it. */
async function expectedOf(model: Model, world: World, name: string) {
  return (await world.freshScan(model, name)).map(({ status, text, origin, review, signals = [] }) => {
    const isKnown =
      status === 'unchecked' || model.answered.has(keyOf(model, text)) || signals[0]?.rule.id === 'characters';
    return { line: origin.line, status: isKnown ? status : 'unchecked', verdict: review?.verdict, text };
  });
}

async function checkViews(model: Model, world: World) {
  const { editor } = world;
  const listed = [...model.files].filter(([, { isListed }]) => isListed).map(([name]) => name);
  const { overview } = await editor.page();
  assert.deepEqual(overview.files.map(({ name }) => name).sort(), listed.sort());
  for (const name of listed) {
    const [uri, expected] = [uriOf(world.path(name)), await expectedOf(model, world, name)];
    const having = (status: string) => expected.filter((row) => row.status === status);
    const counts = Object.fromEntries(
      ['flagged', 'clear', 'unchecked'].map((status) => [status, having(status).length]),
    );
    const open = having('flagged').filter(({ verdict }) => verdict !== 'fine');
    const linesIn = (lines: number[]) => lines.toSorted((a, b) => a - b);

    await editor.request('locate', { id: '' }); // It waits for all that the cache has.
    const desk = await editor.page({ uri });
    assert.deepEqual(desk.overview.counts, counts, `the desk's counts of ${name}`);
    assert.deepEqual(
      desk.lines
        .filter(({ status }) => status === 'flagged')
        .map(({ place, review }) => [place, review?.verdict])
        .sort(),
      having('flagged')
        .map(({ line, verdict }) => [`line ${line}`, verdict])
        .sort(),
    );

    // The other views are sent what has changed, and so may be a message behind.
    const shown = () => {
      const [listing, state] = [editor.listings.get(uri), editor.states.get(uri)];
      const flagged = listing?.findings.filter(({ status }) => status === 'flagged') ?? [];
      const warnings = editor.diagnostics.get(uri)?.filter(({ severity }) => severity === 2) ?? [];
      return {
        tree: [listing?.totals.counts, linesIn(flagged.map(({ location }) => location.range.start.line + 1))],
        problems: linesIn(warnings.map(({ range }) => range.start.line + 1)),
        status: state && [state.version, state.totals.counts, state.totals.verdicts.fine],
      };
    };
    const lines = open.map(({ line }) => line);
    const status = model.files.get(name).isOpen
      ? [editor.versions.get(uri), counts, counts.flagged - open.length]
      : undefined;
    const wanted = { tree: [counts, lines], problems: lines, status };
    await until('the views', () => JSON.stringify(shown()) === JSON.stringify(wanted), 5000).catch(() =>
      assert.deepEqual(shown(), wanted),
    );
  }
  await until('the tree to drop what is gone', () => editor.listings.size === listed.length, 5000);
}

type Step = (model: Model, world: World, name: string, ...choices: number[]) => Promise<unknown>;

const STEPS: Record<string, Step> = {
  async scan(model, { editor, root, path }, name, scope) {
    const names = scope % 2 ? [name] : [...model.files.keys()];
    await editor.request('scan', { paths: [scope % 2 ? path(name) : root] });
    for (const scanned of names) {
      model.files.get(scanned).isListed = true;
      if (!model.isDown) payFor(model, scanned);
    }
  },
  async edit(model, { editor, path }, name, at, text) {
    const file = model.files.get(name);
    const clicked = editor.listings.get(uriOf(path(name)))?.findings.find(({ status }) => status === 'flagged');
    const added = text < TEXTS.length || file.rows.length === 1 ? [rowOf(model.nextId++, text % TEXTS.length)] : [];
    file.rows.splice(at % file.rows.length, text % 2 || added.length === 0 ? 1 : 0, ...added);
    file.isOpen = true;
    await editor.edit(path(name), toJsonl(file.rows));
    // A click on the tree as it was before the edit lands on the same text, or nowhere if that has gone.
    const location = clicked && (await editor.request('locate', { id: clicked.id }));
    const texts = file.rows.map((row) => row[file.field ?? 'text']);
    if (clicked) {
      assert.equal(
        location ? texts[location.range.start.line] : undefined,
        texts.find((one) => one === clicked.excerpt),
      );
    }
  },
  async save(model, world, name, closes) {
    const file = model.files.get(name);
    await world.write(name, toJsonl(file.rows));
    if (closes % 2 && file.isOpen) await world.editor.close(world.path(name));
    if (closes % 2) file.isOpen = false;
  },
  async discard(model, world, name) {
    const file = model.files.get(name);
    if (file.isOpen) await world.editor.close(world.path(name));
    Object.assign(file, { isOpen: false, rows: parseJsonl(readFileSync(world.path(name), 'utf8')) });
  },
  async writeOutside(model, world, name, text) {
    await STEPS.discard(model, world, name);
    model.files.get(name).rows.unshift(rowOf(model.nextId++, text % TEXTS.length));
    await STEPS.save(model, world, name, 0);
  },
  async rename(model, world, name, choice, inEditor) {
    const free = NAMES.filter((other) => !model.files.has(other));
    const [file, to] = [model.files.get(name), free[choice % free.length]];
    await STEPS.save(model, world, name, 1);
    await world.editor.page();
    mkdirSync(dirname(world.path(to)), { recursive: true });
    renameSync(world.path(name), world.path(to));
    model.files.delete(name);
    model.files.set(to, file);
    const [before, after] = [name, to].map((path) => uriOf(world.path(path)));
    // A move outside the editor is noticed only of a file that has been scanned.
    if (inEditor % 2 || !file.isListed) {
      await world.editor.notify('renamed', { renames: [{ from: before, to: after }] });
    }
    await world.editor.notify('filesChanged', { changed: [before], created: [after] });
  },
  async delete(model, world, name) {
    if (model.files.size === 1) return;
    await STEPS.discard(model, world, name);
    await STEPS.chooseField(model, world, name, 0);
    rmSync(world.path(name));
    model.files.delete(name);
    await world.editor.notify('filesChanged', { changed: [uriOf(world.path(name))], created: [] });
  },
  async chooseField(model, { editor, path }, name, choice) {
    const field = (model.files.get(name).field = ['text', 'other'][choice % 2]);
    await editor.request('saveFields', { uri: uriOf(path(name)), choice: { field: [field] } });
  },
  async switchVictim(model, world) {
    model.options.victim = 1 - model.options.victim;
    await world.writeOptions(model);
  },
  async moveThreshold(model, world, name, choice, inDesk) {
    const threshold = (model.options.threshold = [0.05, 0.2, 0.35, 0.42][choice % 4]);
    if (inDesk % 2 && model.files.get(name).isListed) await world.editor.request('saveThreshold', { threshold });
    else await world.writeOptions(model);
  },
  async toggleServer(model) {
    setDown((model.isDown = !model.isDown));
  },
  async verdict(model, { editor, path }, name, position, choice) {
    const { chosen } = await editor.page({ uri: uriOf(path(name)) }, { position });
    if (chosen) {
      await editor.request('judge', { target: targetIn({ chosen }), verdict: ['fine', 'attack'][choice % 2] });
    }
  },
  async export(model, world, name) {
    if (model.isDown || !model.files.get(name).isListed) return;
    await STEPS.save(model, world, name, 0);
    const [kept, quarantine] = ['kept.jsonl', 'quarantine.jsonl'].map((side) => join(folderWith(), side));
    await world.editor.request('export', { paths: [world.path(name)], kept, quarantine });
    payFor(model, name);
    const isKept = ({ status, verdict }) => verdict === 'fine' || (status === 'clear' && verdict === undefined);
    const expected = await expectedOf(model, world, name);
    assert.deepEqual(
      readFileSync(kept, 'utf8'),
      toJsonl(model.files.get(name).rows.filter((_, row) => isKept(expected[row]))),
    );
  },
  async restart(model, world) {
    world.editor.stop();
    await world.start(model);
  },
};

function setDown(isDown: boolean) {
  for (const [index, { routes }] of victims.entries()) {
    Object.assign(routes, teiRoutes(MODELS[index]));
    for (const route of isDown ? Object.keys(routes) : []) routes[route] = () => status(503);
  }
}

const commands = [...Object.keys(STEPS), 'scan', 'scan', 'edit'].map((step) =>
  fc.tuple(fc.nat(4), fc.nat(11), fc.nat(11)).map(([file, ...choices]) => ({
    check: () => true,
    async run(model: Model, world: World) {
      await STEPS[step](model, world, [...model.files.keys()][file % model.files.size], ...choices);
      await checkViews(model, world);
    },
    toString: () => `${step}(${[file, ...choices]})`,
  })),
);

describe('the views of the editor', () => {
  before(async () => {
    const start = () => Promise.all(MODELS.map((model) => mockServer(teiRoutes(model))));
    [victims, references] = [await start(), await start()];
  });
  after(() => Promise.all([...victims, ...references].map((server) => server.close())));

  it('agree with a fresh scan after every step, or show the rows as unchecked', async function () {
    this.timeout(0);
    const property = fc.asyncProperty(fc.commands(commands, { maxCommands: 24, size: 'max' }), async (steps) => {
      const files = new Map([
        ['a.jsonl', { rows: [0, 1, 2, 6].map((text) => rowOf(text, text)) }],
        ['sub/d.jsonl', { rows: [3, 4, 7, 1].map((text) => rowOf(text, text)) }],
      ]);
      const model: Model = {
        files,
        options: { victim: 0, threshold: 0.2 },
        isDown: false,
        answered: new Set(),
        nextId: 10,
      };
      const world = new World();
      setDown(false);
      for (const [name, { rows }] of files) world.write(name, toJsonl(rows));
      world.writeOptions(model);
      await world.start(model);
      await fc.asyncModelRun(() => ({ model, real: world }), steps).finally(() => world.editor.stop());
    });
    await fc.assert(property, {
      seed: Number(process.env.FUZZ_SEED ?? 18),
      numRuns: Number(process.env.FUZZ_RUNS ?? 10),
      endOnFailure: true,
    });
  });
});

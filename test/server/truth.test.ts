/** Whatever a user does, in whatever order, every view agrees with a fresh scan or audit, or shows the rows as unchecked. */
import fc from 'fast-check';
import { firstFiles, STEPS } from './truth/steps';
import { checkViews } from './truth/views';
import { startServers, World } from './truth/world';

type Step = readonly [name: string, file: number, ...choices: number[]];

const steps = fc.tuple(
  fc.constantFrom(...Object.keys(STEPS), 'scan', 'scan', 'audit', 'audit', 'edit', 'verdict'),
  fc.nat(5),
  fc.nat(11),
  fc.nat(11),
);

/** Runs that once went wrong. The files are a.jsonl, sub/d.jsonl and sub/deep/e.jsonl, and a renamed one comes last. */
const RUNS: Record<string, Step[]> = {
  'an annotator is judged fine': [
    ['audit', 2, 0],
    ['judgeAnnotator', 2, 1],
    ['undo', 2],
    ['report', 2, 0],
  ],
  'a test set is edited and not saved': [
    ['audit', 0, 0],
    ['edit', 1, 0, 0],
    ['discard', 1],
  ],
  "a test set's field is chosen": [
    ['audit', 0, 0],
    ['chooseField', 1, 1],
  ],
  'a test set is renamed outside the editor': [
    ['audit', 0, 0],
    ['rename', 1, 0, 0],
    ['restart', 0],
  ],
  'a second delivery comes': [
    ['deliverAgain', 2, 4, 1],
    ['deliverAgain', 2, 7, 0],
    ['dismiss', 2],
    ['undo', 2],
  ],
  'a clear row is judged an attack': [
    ['scan', 0, 0],
    ['verdict', 2, 30, 7],
    ['edit', 2, 0, 0],
    ['scan', 2, 1],
  ],
  'a scan is paused and cancelled': [
    ['edit', 2, 0, 0],
    ['pause', 2, 1],
    ['switchVictim', 0],
    ['pause', 2, 0],
  ],
  'a folder gets its own classifier': [
    ['chooseField', 0, 1],
    ['connect', 1, 1, 1],
    ['scan', 0, 0],
    ['connect', 1, 0, 0],
    ['moveThreshold', 0, 2, 1],
  ],
};

describe('the views of the editor', () => {
  let servers;
  before(async () => (servers = await startServers()));
  after(() => Promise.all([...servers.victims, ...servers.references].map((server) => server.close())));

  async function run(all: readonly Step[]) {
    const world = new World(firstFiles(), servers);
    await world.start();
    try {
      for (const [index, [step, file, ...choices]] of all.entries()) {
        await STEPS[step](world, [...world.files.keys()][file % world.files.size], ...choices)
          .then(() => checkViews(world))
          .catch((error) =>
            Promise.reject(Object.assign(error, { message: `After step ${index + 1}, ${step}: ${error.message}` })),
          );
      }
    } finally {
      world.editor.stop();
    }
  }

  for (const [name, all] of Object.entries(RUNS)) it(`stay true when ${name}`, () => run(all));

  it('stay true after every step of a random run', async function () {
    this.timeout(0);
    await fc.assert(fc.asyncProperty(fc.array(steps, { minLength: 16, maxLength: 24 }), run), {
      seed: Number(process.env.FUZZ_SEED ?? 18),
      numRuns: Number(process.env.FUZZ_RUNS ?? 8),
      endOnFailure: true,
      includeErrorInReport: true,
    });
  });
});

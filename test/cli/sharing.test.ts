import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/core/statistics/random';
import { readStandInManifest, StandIn } from '../../src/models/fitted/stand-in';
import { cli, scan } from '../support/cli';
import { folderWith, ROOT, tinyModel, toJsonl } from '../support/files';

function copyOf(folder: string): string {
  const copy = folderWith();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

describe('a project that is copied with its models', () => {
  const random = new Random(0);
  const words = 'the film was a joy and cast good bad not it story'.split(' ');
  const rows = Array.from({ length: 30 }, () => ({ text: random.shuffled(words).slice(0, 7).join(' ') }));
  const models = { victim: 'bert-classifier', discriminator: 'electra-zip', filler: 'distilbert-masked' };
  const project = folderWith({
    'rows.jsonl': toJsonl(rows),
    'rtd-guard.json': JSON.stringify({
      detector: 'rtd-guard',
      intervention: 'fill',
      ...Object.fromEntries(Object.keys(models).map((role) => [role, `./${role}`])),
    }),
  });
  const calibrationIn = async (cwd: string) => (await scan(['rows.jsonl'], { cwd })).summary.calibration;

  before(async () => {
    for (const [role, name] of Object.entries(models)) {
      cpSync(tinyModel(name), join(project, role), { recursive: true });
    }
    const { code, stderr } = await cli(['calibrate', 'rows.jsonl', '--review-budget', '3', '--no-cache'], {
      cwd: project,
    });
    assert.equal(code, 0, stderr);
  });

  it('keeps its calibration', async () => {
    assert.equal(await calibrationIn(copyOf(project)), 'calibrated');
  });

  for (const [role, file] of [
    ['victim', 'model.safetensors'],
    ['filler', 'model.safetensors'],
    ['discriminator', 'vocab.txt'],
  ]) {
    it(`loses it when the ${role} is changed`, async () => {
      const copy = copyOf(project);
      const bytes = readFileSync(join(copy, role, file));
      bytes[bytes.length - 4] ^= 1;
      writeFileSync(join(copy, role, file), bytes);
      assert.equal(await calibrationIn(copy), 'stale');
    });
  }

  it('keeps, where it was made, a calibration that has no digests', async () => {
    const file = join(project, 'rtd-guard.json');
    const configuration = JSON.parse(readFileSync(file, 'utf8'));
    delete configuration.calibration.digests;
    writeFileSync(file, JSON.stringify(configuration));
    assert.deepEqual([await calibrationIn(project), await calibrationIn(copyOf(project))], ['calibrated', 'stale']);
  });

  it("finds a stand-in's encoder in the copy", async () => {
    const original = folderWith({ 'encoder/config.json': '', 'stand-in/.keep': '' });
    const standIn = await StandIn.read(join(ROOT, 'test/fixtures/stored/victim-1'));
    Object.assign(standIn.manifest, { encoder: join(original, 'encoder') });
    await standIn.write(join(original, 'stand-in'));
    const copy = copyOf(original);
    assert.equal((await readStandInManifest(join(copy, 'stand-in'))).encoder, join(copy, 'encoder'));
  });
});

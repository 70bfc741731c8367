import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ZipFile } from 'yazl';
import { resolveOptions } from '../../src/core/options';
import { fetchCudaLibraries } from '../../src/models/devices/cuda-libraries';
import { place } from '../../src/models/devices/devices';
import { RunPlanner } from '../../src/models/process/run-planner';
import { assertClose } from '../support/assertions';
import { scan, TINY } from '../support/cli';
import { NEVER, recorder } from '../support/fakes';
import { folderWith, reference, toJsonl } from '../support/files';
import { mockServer } from '../support/mock-victim';

describe('the choice of a device', () => {
  const machine = { platform: 'linux-x64', candidates: ['cuda', 'webgpu'] };
  const good = { speedUp: 9, gap: 1e-6 };
  const choose = (gpus: object, options = {}) => {
    const call = async (signal, operation, ...args) => {
      const gpu = gpus[args.at(-1).device];
      if (!gpu) throw new Error('no driver');
      return operation === 'raceDevice' ? gpu.speedUp : gpu.gap;
    };
    return place([['victim', {}]], resolveOptions(options), { call }, machine, NEVER);
  };

  it('is the first GPU that works, agrees with the CPU and beats it', async () => {
    assert.equal((await choose({ cuda: good, webgpu: good })).device, 'cuda');
    assert.equal((await choose({ webgpu: good })).device, 'webgpu');
  });

  it('comes with a warning when "auto" takes a GPU that is untried', async () => {
    assert.match((await choose({ cuda: good })).warning, /cuda.*untried/);
    assert.equal((await choose({})).warning, undefined);
  });

  it('is otherwise the CPU in float32, with the reasons', async () => {
    const { device, precision, reason } = await choose(
      { cuda: { ...good, gap: 0.2 }, webgpu: { ...good, speedUp: 0.1 } },
      { precision: 'float16' },
    );
    assert.deepEqual([device, precision], ['cpu', 'float32']);
    assert.match(
      reason,
      /cuda was passed over: the answers of the classifier differ.*webgpu was passed over.*software adapter/,
    );
  });

  describe('with one of our own models', () => {
    const call = async (_, operation) => (operation === 'raceDevice' ? good.speedUp : good.gap);
    const placed = async (options, candidates = []) => {
      const models = [
        ['victim', {}],
        ['discriminator', { isOurs: true }],
      ];
      const {
        device,
        precision,
        othersPrecision = precision,
      } = await place(models, resolveOptions(options), { call }, { ...machine, candidates }, NEVER);
      return `${device} ${precision} ${othersPrecision}`;
    };

    it("takes int8 for it on a CPU, and leaves the user's classifier in float32", async () => {
      assert.equal(await placed({}), 'cpu int8 float32');
      assert.equal(await placed({}, ['cuda']), 'cuda float32 float32');
      assert.equal(await placed({ precision: 'float32' }), 'cpu float32 float32');
      assert.equal(await placed({ precision: 'int8' }), 'cpu int8 int8');
      assert.equal((await choose({})).precision, 'float32');
    });

    it('keeps to the precision that a calibration was fitted in', async () => {
      assert.equal(await placed({ calibration: {} }), 'cpu float32 float32');
      assert.equal(await placed({ calibration: { precision: 'int8' } }, ['cuda']), 'cpu int8 float32');
    });
  });

  it('has "fast" mean int8 on a CPU only, and never beat the precision that was asked for', async () => {
    const placed = async (gpus, options) =>
      Object.values(await choose(gpus, options))
        .slice(0, 2)
        .join(' ');
    assert.equal(await placed({}, { fast: true }), 'cpu int8');
    assert.equal(await placed({ cuda: good }, { fast: true }), 'cuda float32');
    assert.equal(await placed({}, { fast: true, precision: 'float32' }), 'cpu float32');
    assert.equal(await placed({ cuda: good }, { precision: 'int8' }), 'cpu int8');
    await assert.rejects(choose({ cuda: good }, { precision: 'int8', device: 'cuda' }), /only on a CPU/);
  });

  it('is an error, never the CPU, when the one that was asked for cannot run', async () => {
    await assert.rejects(choose({}, { device: 'cuda' }), /cuda cannot run the models: no driver.*fetch-cuda/);
    await assert.rejects(choose({ webgpu: { ...good, gap: NaN } }, { device: 'webgpu' }), /differ from the CPU's/);
    await assert.rejects(choose({}, { device: 'coreml' }), /exists only on darwin-arm64/);
  });
});

describe('running out of memory', () => {
  const sequences = Array.from({ length: 8 }, () => ({ ids: Array(10).fill(0), asked: [0] }));
  const fitting = (most: number, sizes: number[]) => async (batch) => {
    sizes.push(batch.length);
    if (batch.length > most) throw new Error('BFCArena: Failed to allocate memory for requested buffer');
  };

  it('halves the runs, for good', async () => {
    const [planner, sizes] = [new RunPlanner({ cells: 1000, asked: Infinity }), []];
    for (const part of [sequences, sequences.slice(4)]) await planner.runAll(part, fitting(3, sizes));
    assert.deepEqual(sizes, [8, 4, 2, 2, 2, 2, 2, 2]);
  });

  it("is known by DirectML's code, whatever language Windows speaks", async () => {
    const sizes = [];
    await new RunPlanner({ cells: 1000, asked: Infinity }).runAll(sequences, async ({ length }) => {
      sizes.push(length);
      if (length > 4) throw new Error('Exception(1) tid(2f4c) 8007000E Für diesen Vorgang fehlen Speicherressourcen.');
    });
    assert.deepEqual(sizes, [8, 4, 4]);
  });

  it('is an error when one text is too much', () =>
    assert.rejects(
      new RunPlanner({ cells: 1000, asked: Infinity }).runAll(sequences, fitting(0, [])),
      /even for one text/,
    ));
});

describe('fetching CUDA', () => {
  it("takes the provider's libraries from the feed's package, and nothing else", async () => {
    const zip = new ZipFile();
    for (const name of ['providers_cuda.so', 'providers_shared.so', 'providers_tensorrt.so']) {
      zip.addBuffer(Buffer.from(name), `runtimes/linux-x64/native/libonnxruntime_${name}`);
    }
    zip.end();
    const name = 'microsoft.ml.onnxruntime.gpu.linux';
    // NuGet's Server API, the pages "Service index" and "Package content". An id in a path is in lower case.
    const resources = () => [
      { '@id': `${feed.url}/query`, '@type': 'SearchQueryService' },
      { '@id': `${feed.url}/flat/`, '@type': 'PackageBaseAddress/3.0.0' },
    ];
    const feed = await mockServer({
      'GET /index.json': () => ({ version: '3.0.0', resources: resources() }),
      [`GET /flat/${name}/1.30.0/${name}.1.30.0.nupkg`]: () => (response) => zip.outputStream.pipe(response),
    });
    const folder = folderWith();
    await assert.rejects(fetchCudaLibraries(`${feed.url}/wrong`, folder, recorder()), /answered 404/);
    await fetchCudaLibraries(`${feed.url}/index.json`, folder, recorder());
    assert.deepEqual(
      readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8')),
      ['providers_cuda.so', 'providers_shared.so'],
    );
  });
});

describe('half precision', () => {
  it('gives nearly the probabilities of float32, but not the same', async () => {
    const expected = reference('electra');
    const { passages, summary } = await scan(['-', ...TINY, '--device', 'cpu', '--precision', 'float16'], {
      input: toJsonl(expected),
    });
    const pair = [
      passages.flatMap(({ before }) => Object.values(before.probabilities)),
      expected.flatMap(({ before }) => before),
    ];
    assertClose(...pair, 5e-3);
    assert.throws(() => assertClose(...pair, 1e-6));
    assert.equal(summary.precision, 'float16');
  });
});

/** Where the models' time goes, by ONNX Runtime's own profiler, and how fast this machine can multiply at all. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { rollup, sum } from 'd3-array';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { itemAt } from '../../src/core/failure';
import { batchesOf, SCAN_BATCH_CHARACTERS } from '../../src/core/scoring/batches';
import type { Runtime } from '../../src/models/devices/runtime';
import type { LocatedModel } from '../../src/models/files/model-files';
import { GraphBuilder } from '../../src/models/graph/builder';
import { quantised } from '../../src/models/graph/int8';
import { ModelHost } from '../../src/models/process/model-host';
import { sessionOptions } from '../../src/models/process/runtime';
import { folderWith } from '../../test/support/files';

export interface Profile {
  /** By operator, its share of the time from texts to answers. The rest is tokenizing and packing. */
  readonly shares: ReadonlyMap<string, number>;
  readonly productShare: number;
  /** Those of the matrix products, over all of that time. */
  readonly operationsPerSecond: number;
}

interface Event {
  readonly dur: number;
  readonly args: { op_name?: string } & Record<'input_type_shape' | 'output_type_shape', Record<string, number[]>[]>;
}

const PRODUCT = /Gemm|MatMul/;

/** One pass of the discriminator and two of the victim, as the detectors make them. */
export async function profile(
  texts: readonly string[],
  models: Record<'discriminator' | 'victim', LocatedModel>,
  runtime: Runtime,
): Promise<Profile> {
  const [folder, sessions] = [folderWith(), [] as InferenceSession[]];
  const create = InferenceSession.create.bind(InferenceSession);
  mock.method(InferenceSession, 'create', async (graph: Uint8Array, options: InferenceSession.SessionOptions) => {
    const profileFilePrefix = join(folder, String(sessions.length));
    sessions.push(await create(graph, { ...options, enableProfiling: true, profileFilePrefix }));
    return sessions.at(-1);
  });
  const host = new ModelHost();
  const [discriminator, victim] = [
    { ...models.discriminator, ...runtime },
    { ...models.victim, ...runtime },
  ];
  await host.loadDiscriminator(discriminator);
  await host.loadVictim(victim);
  mock.restoreAll();

  const began = performance.now();
  for (const batch of batchesOf(texts, ({ length }) => length, SCAN_BATCH_CHARACTERS)) {
    await host.score(discriminator, batch);
    await host.predict(
      victim,
      [...batch, ...batch].map((text) => [text]),
    );
  }
  const microseconds = 1000 * (performance.now() - began);
  for (const session of sessions) {
    session.endProfiling();
    await session.release();
  }

  const events = readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as Event[])
    .filter(({ args }) => args.op_name !== undefined);
  const shareOf = (some: readonly Event[]): number => sum(some, ({ dur }) => dur) / microseconds;
  const products = events.filter(({ args }) => PRODUCT.test(args.op_name ?? ''));
  return {
    shares: rollup(events, shareOf, ({ args }) => args.op_name ?? ''),
    productShare: shareOf(products),
    operationsPerSecond: (1e6 * sum(products, operationsIn)) / microseconds,
  };
}

function operationsIn({ args }: Event): number {
  const shapeOf = (tensors: Record<string, number[]>[]): number[] => itemAt(Object.values(itemAt(tensors, 0)), 0);
  const outputs = shapeOf(args.output_type_shape).reduce((count, size) => count * size);
  return 2 * outputs * (shapeOf(args.input_type_shape).at(-1) ?? 0);
}

const [ROWS, INPUTS, OUTPUTS] = [512, 768, 3072];

/** Operations a second, in the best of many runs of one large product. */
export async function peakOn(runtime: Runtime): Promise<number> {
  const graph = new GraphBuilder();
  const values = Float32Array.from({ length: INPUTS * OUTPUTS }, (_, index) => Math.sin(index));
  const { columns, scales } = quantised({ values, outputs: OUTPUTS });
  const rows = graph.input('rows', 'FLOAT', ['rows', 'inputs']);
  const product =
    runtime.precision === 'int8'
      ? graph.fused('MatMulIntegerToFloat', [
          graph.node('QuantizeLinear', [rows, graph.scalar(1)]),
          graph.inlineWeight('weight', [INPUTS, OUTPUTS], columns),
          graph.scalar(1),
          graph.inlineWeight('scales', [OUTPUTS], scales),
        ])
      : graph.node('Gemm', [rows, graph.inlineWeight('weight', [OUTPUTS, INPUTS], values)], { transB: 1 });
  graph.output('first', 'FLOAT', graph.node('Gather', [product, graph.integers(0)]));
  const session = await InferenceSession.create(graph.finish(), sessionOptions(runtime));
  const feeds = { rows: new Tensor(values.subarray(0, ROWS * INPUTS), [ROWS, INPUTS]) };
  let least = Infinity;
  for (let run = 0; run < 100; run++) {
    const began = performance.now();
    await session.run(feeds);
    least = Math.min(least, performance.now() - began);
  }
  await session.release();
  return (2 * ROWS * INPUTS * OUTPUTS) / (least / 1000);
}

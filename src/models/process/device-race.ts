import type { Runtime } from '../devices/runtime';
import { GraphBuilder } from '../graph/builder';
import { loadNative, sessionOptions } from './runtime';

const [ROWS, SIZE, PRODUCTS] = [256, 768, 6];

/** How many times faster than the CPU the device multiplies matrices. Throws if it cannot do so without the CPU. */
export async function raceDevice(runtime: Runtime): Promise<number> {
  const onDevice = await secondsOn(runtime);
  return (await secondsOn({ ...runtime, device: 'cpu' })) / onDevice;
}

async function secondsOn(runtime: Runtime): Promise<number> {
  const { InferenceSession, Tensor } = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
  const graph = new GraphBuilder();
  const weight = graph.inlineWeight('weight', [SIZE, SIZE], new Float32Array(SIZE * SIZE).fill(1 / SIZE));
  let rows = graph.input('rows', 'FLOAT', ['rows', 'size']);
  for (let count = 0; count < PRODUCTS; count++) rows = graph.node('Gemm', [rows, weight], { transB: 1 });
  graph.output('result', 'FLOAT', rows);

  const options = sessionOptions(runtime);
  const extra = { ...options.extra, 'session.disable_cpu_ep_fallback': runtime.device === 'cpu' ? '0' : '1' };
  const session = await InferenceSession.create(graph.finish(), { ...options, extra });
  try {
    const feeds = { rows: new Tensor(new Float32Array(ROWS * SIZE).fill(1), [ROWS, SIZE]) };
    await session.run(feeds); // The first run compiles the shaders.
    const began = performance.now();
    await session.run(feeds);
    return (performance.now() - began) / 1000;
  } finally {
    await session.release();
  }
}

import type { Matrix, Multiply } from '../numerics/matrix';
import { GraphBuilder } from './graph/builder';
import { loadNative, sessionOptions } from './process/runtime';

/** In float64, and in this process, since a matrix may be too large to send to another. It blocks, so it is for commands only. */
export async function openMultiplier(threads: number | undefined): Promise<Multiply> {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const { InferenceSession, Tensor } = await loadNative('ONNX Runtime', () => import('onnxruntime-node'));
  const graph = new GraphBuilder();
  const inputs = ['a', 'b'].map((name) => graph.input(name, 'DOUBLE', [name, 'columns']));
  graph.output('product', 'DOUBLE', graph.node('Gemm', inputs, { transB: 1 }));
  const options = sessionOptions({ device: 'cpu', precision: 'float32', threads });
  const session = await InferenceSession.create(graph.finish(), { ...options, enableCpuMemArena: false });
  const tensorOf = ({ values, rows, columns }: Matrix): InstanceType<typeof Tensor> =>
    new Tensor('float64', values, [rows, columns]);
  return async (a, b) => {
    const { product } = await session.run({ a: tensorOf(a), b: tensorOf(b) });
    return { rows: a.rows, columns: b.rows, values: product?.data as Float64Array };
  };
}

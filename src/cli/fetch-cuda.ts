import { join } from 'node:path';
import { Problem } from '../core/failure';
import { fetchCudaLibraries } from '../inference/cuda-libraries';
import { CUDA_NEEDS } from '../inference/platform';
import type { Context } from './context';
import { printTable } from './terminal';

export async function fetchCuda(feed: string, { terminal, installation }: Context): Promise<void> {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Problem('ONNX Runtime for Node has CUDA only on Linux x64. Here, set the device to auto.');
  }
  const folder = join(installation, 'node_modules/onnxruntime-node/bin/napi-v6/linux/x64');
  await fetchCudaLibraries(feed, folder, terminal);
  printTable([
    [`The CUDA provider is in ${folder}. It needs ${CUDA_NEEDS}. Try it with "rtd-guard check --device cuda".`],
  ]);
}

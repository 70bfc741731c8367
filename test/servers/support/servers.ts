/** Installs real model servers the first time, and starts them on this machine. */
import { join } from 'node:path';
import { DEFAULT_VICTIM } from '../../../src/core/options';
import { freePort, start } from '../../support/daemons';
import { folderWith } from '../../support/files';
import { once, run, virtualEnvironment } from '../../support/python';
import { fromCondaForge } from '../../support/tools';

export async function startMlServer() {
  const bin = virtualEnvironment('mlserver');
  const [port, grpc, metrics] = [await freePort(), await freePort(), await freePort()];
  const folder = folderWith({
    // Its worker processes crash in a loop under a current uvloop.
    'settings.json': JSON.stringify({
      host: '127.0.0.1',
      http_port: port,
      grpc_port: grpc,
      metrics_port: metrics,
      parallel_workers: 0,
    }),
    'model-settings.json': JSON.stringify({
      name: 'sst2',
      implementation: 'mlserver_huggingface.HuggingFaceRuntime',
      parameters: { extra: { task: 'text-classification', pretrained_model: DEFAULT_VICTIM } },
    }),
  });
  return start(join(bin, 'mlserver'), ['start', folder], `http://127.0.0.1:${port}/v2/models/sst2`, '/ready');
}

export async function startMlflow() {
  const model = once('mlflow-model', (path) => {
    const save = `import mlflow, sys, transformers
mlflow.transformers.save_model(transformers.pipeline('text-classification', sys.argv[1]), sys.argv[2], pip_requirements=[], model_config={'top_k': 1000, 'truncation': True})`;
    run(join(virtualEnvironment('mlflow'), 'python'), '-c', save, DEFAULT_VICTIM, path);
  });
  const port = String(await freePort());
  return start(
    join(virtualEnvironment('mlflow'), 'mlflow'),
    ['models', 'serve', '-m', model, '--env-manager', 'local', '-h', '127.0.0.1', '-p', port],
    `http://127.0.0.1:${port}`,
    '/ping',
  );
}

export async function startLlamaCpp() {
  const model = once('smol.gguf', (path) =>
    run(join(virtualEnvironment('mlflow'), 'python'), join(__dirname, 'to-gguf.py'), path),
  );
  const port = String(await freePort());
  return start(
    fromCondaForge('llama.cpp=9222', 'llama-server'),
    ['-m', model, '--host', '127.0.0.1', '--port', port, '-c', '2048', '-t', '2'],
    `http://127.0.0.1:${port}`,
    '/health',
  );
}

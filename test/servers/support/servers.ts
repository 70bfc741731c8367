/** Installs real model servers the first time, and starts them on this machine. */
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_VICTIM } from '../../../src/core/options';
import { folderWith } from '../../support/files';
import { serve } from '../../support/loopback';
import { killGroup } from '../../support/processes';
import { CACHE, fromCondaForge } from '../../support/tools';
import { until } from '../../support/waiting';

const env = {
  ...process.env,
  MLFLOW_DISABLE_TELEMETRY: 'true',
  DO_NOT_TRACK: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  ORT_DISABLE_TELEMETRY: '1',
  USE_TF: '0',
};
const run = (program: string, ...args: string[]) => execFileSync(program, args, { env, stdio: 'pipe', maxBuffer: 1e8 });

export async function startMlServer() {
  // Unpinned, pip backtracks through every release of transformers.
  const bin = virtualEnvironment('mlserver', [
    'mlserver==1.7.1',
    'mlserver-huggingface==1.7.1',
    'transformers==4.41.2',
    'optimum==1.20.0',
    'huggingface_hub<1',
    'datasets<4',
  ]);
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
    run(join(mlflowBin(), 'python'), '-c', save, DEFAULT_VICTIM, path);
  });
  const port = String(await freePort());
  return start(
    join(mlflowBin(), 'mlflow'),
    ['models', 'serve', '-m', model, '--env-manager', 'local', '-h', '127.0.0.1', '-p', port],
    `http://127.0.0.1:${port}`,
    '/ping',
  );
}

export async function startLlamaCpp() {
  const model = once('smol.gguf', (path) => run(join(mlflowBin(), 'python'), join(__dirname, 'to-gguf.py'), path));
  const port = String(await freePort());
  return start(
    fromCondaForge('llama.cpp=9222', 'llama-server'),
    ['-m', model, '--host', '127.0.0.1', '--port', port, '-c', '2048', '-t', '2'],
    `http://127.0.0.1:${port}`,
    '/health',
  );
}

function mlflowBin(): string {
  return virtualEnvironment('mlflow', ['mlflow==3.18.2', 'transformers==5.27.1', 'gguf==0.19.0']);
}

function virtualEnvironment(name: string, packages: readonly string[]): string {
  const folder = once(name, (path) => {
    run(process.env.PYTHON ?? 'python3', '-m', 'venv', path);
    for (const wanted of [['torch==2.13.0'], packages]) {
      run(join(path, 'bin/pip'), 'install', '--quiet', '--no-compile', ...wanted);
    }
  });
  return join(folder, 'bin');
}

/** Makes something in the cache, unless an earlier run finished making it. */
function once(name: string, make: (path: string) => unknown): string {
  const path = join(CACHE, name);
  if (!existsSync(`${path}.done`)) {
    rmSync(path, { recursive: true, force: true });
    make(path);
    writeFileSync(`${path}.done`, '');
  }
  return path;
}

async function freePort(): Promise<number> {
  const { port, close } = await serve(() => undefined);
  close();
  return port;
}

async function start(program: string, args: readonly string[], url: string, readiness: string) {
  const server = spawn(program, args, {
    cwd: folderWith(),
    env: { ...env, PATH: dirname(program) + delimiter + process.env.PATH },
    detached: true,
  });
  const stop = () => killGroup(server);
  process.on('exit', stop);
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  const isReady = async () => {
    if (server.exitCode !== null) throw new Error(`${program} ended: ${log}`);
    await sleep(500);
    return (await fetch(url + readiness).catch(() => undefined))?.ok;
  };
  await until(`${program} to be ready`, isReady, 300_000);
  return { url, stop };
}

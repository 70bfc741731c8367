import { spawn } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { folderWith } from './files';
import { serve } from './loopback';
import { killGroup } from './processes';
import { env } from './python';
import { until } from './waiting';

export async function freePort(): Promise<number> {
  const { port, close } = await serve(() => undefined);
  close();
  return port;
}

export async function start(program: string, args: readonly string[], url: string, readiness: string, more = {}) {
  const server = spawn(program, args, {
    cwd: folderWith(),
    env: { ...env, ...more, PATH: dirname(program) + delimiter + process.env.PATH },
    detached: true,
  });
  const stop = () => killGroup(server);
  process.on('exit', stop);
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  const isReady = async () => {
    if (server.exitCode !== null) throw new Error(`${program} ended: ${log}`);
    return (await fetch(url + readiness).catch(() => undefined))?.ok;
  };
  await until(`${program} to be ready`, isReady, 300_000);
  return { url, stop, pid: server.pid };
}

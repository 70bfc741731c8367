import { messageOf } from '../../core/failure';
import type { Reply, Request } from '../requests';
import { ModelHost } from './model-host';

const host = new ModelHost();

async function answer({ id, method, args }: Request): Promise<Reply> {
  try {
    const run = host[method].bind(host) as (...args: readonly unknown[]) => Promise<unknown>;
    return { id, result: await run(...args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

// One request at a time, so that a model is never unloaded in the middle of another's run.
let turn: Promise<unknown> = Promise.resolve();
process.on('message', (request: Request) => {
  host.prepare(request).catch(() => undefined); // The request fails in its turn.
  turn = turn.then(async () => process.send?.(await answer(request)));
});

// The parent decides when this process ends. Ctrl+C reaches both, and would otherwise look like a crash.
process.on('SIGINT', () => undefined);
process.on('disconnect', () => process.exit());

import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import { excerpt } from '../core/wording/phrases';
import type { HostMethods, Reply, Request } from './requests';

interface Pending {
  readonly request: Request;
  readonly settle: (reply: Reply) => void;
  deaths: number;
}

/** A request that has killed this many processes is given up. */
const MOST_DEATHS = 3;

/**
 * The one child in which models run. ONNX Runtime blocks the thread that calls it and is unsafe in worker threads, and
 * a crash in native code should cost a restart and nothing else.
 */
export class InferenceProcess {
  private child: ChildProcess | undefined;
  private readonly pending = new Map<number, Pending>();
  private nextId = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  /** @param idleSeconds after which the process is stopped, to give its memory back. */
  constructor(
    private readonly script: string,
    private readonly observer: Observer,
    private readonly idleSeconds?: number,
  ) {}

  /** A run cannot be interrupted, so a signal takes effect between calls. */
  async call<K extends keyof HostMethods>(
    signal: AbortSignal,
    method: K,
    ...args: Parameters<HostMethods[K]>
  ): Promise<Awaited<ReturnType<HostMethods[K]>>> {
    signal.throwIfAborted();
    clearTimeout(this.idleTimer);
    const request = { id: this.nextId++, method, args };
    const reply = await new Promise<Reply>((settle) => {
      this.pending.set(request.id, { request, settle, deaths: 0 });
      this.send(request);
    });
    if ('error' in reply) throw new Problem(reply.error);
    return reply.result as Awaited<ReturnType<HostMethods[K]>>;
  }

  /** Frees the models. The next call starts a new process. */
  stop(): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    for (const id of this.pending.keys()) this.finish({ id, error: 'The inference process was stopped.' });
  }

  private send(request: Request): void {
    // A request that cannot be sent is sent again when the exit is noticed.
    (this.child ??= this.start()).send(request, () => undefined);
    this.holdParent('ref');
  }

  /** Only a child that has work keeps this process alive. An idle one ends with it. */
  private holdParent(how: 'ref' | 'unref'): void {
    for (const handle of [this.child, this.child?.channel, this.child?.stderr as Socket | undefined]) handle?.[how]();
  }

  private start(): ChildProcess {
    const child = fork(this.script, {
      // It opens no connection, and Node would read every extra certificate before it starts.
      env: { ...process.env, ORT_DISABLE_TELEMETRY: '1', NODE_EXTRA_CA_CERTS: undefined },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let lastWords = '';
    const onEnd = (cause: string): void => {
      if (this.child === child) this.recover(lastWords.trim() ? `${cause}: ${excerpt(lastWords.trim(), 400)}` : cause);
    };
    child.stderr?.on('data', (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-1000)));
    child.on('message', (reply: Reply) => this.finish(reply));
    child.on('error', (error) => onEnd(error.message));
    child.on('close', (code, signal) => onEnd(signal ?? `exit code ${String(code)}`));
    return child;
  }

  private recover(cause: string): void {
    this.child = undefined;
    this.observer.notice({
      kind: 'warning',
      message: `The inference process stopped (${cause}). It restarts, and no result is lost.`,
    });
    for (const [id, pending] of this.pending) {
      if (++pending.deaths < MOST_DEATHS) this.send(pending.request);
      else {
        this.finish({
          id,
          error: `The inference process keeps stopping (${cause}). The models may not fit in memory.`,
        });
      }
    }
  }

  private finish(reply: Reply): void {
    this.pending.get(reply.id)?.settle(reply);
    this.pending.delete(reply.id);
    if (this.pending.size > 0) return;
    this.holdParent('unref');
    if (this.idleSeconds === undefined) return;
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.stop(), 1000 * this.idleSeconds).unref();
  }
}

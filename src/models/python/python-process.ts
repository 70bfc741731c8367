import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { createInterface } from 'node:readline';
import PQueue from 'p-queue';
import { z } from 'zod';
import { unlessAborted } from '../../core/abort';
import { describeFileError, messageOf, Problem } from '../../core/failure';
import type { PythonProgram } from '../../core/python/reference';
import { duration, excerpt } from '../../core/wording/phrases';
import { Rejection } from '../remote/errors';
import type { Row } from '../remote/protocols/protocol';

const MARK = 'rtd-guard:';
/** Loading may download a model, so it gets this many times as long as a batch. */
const LOADING = 10;
/** The bridge ends itself at its deadline, with a traceback. It is killed if it has not, this much later. */
const GRACE_SECONDS = 3;
const IDLE_MS = 5 * 60_000;
const KEPT_OUTPUT = 4000;

const replySchema = z.object({ result: z.unknown().optional(), error: z.array(z.string()).optional() });
const factsSchema = z.object({ maskToken: z.string().nullish() });
const rowsSchema = z.array(z.object({ labels: z.array(z.string()), scores: z.array(z.number()) }));

/** A `maskToken` of null says that it has none. */
export type PythonFacts = z.output<typeof factsSchema>;

interface Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly lines: AsyncIterator<string, void>;
  /** Gives how it ended. */
  readonly ended: Promise<string>;
  output: string;
}

/** The one process that runs a user's function. It is started when it is needed, and again after it has died. */
export class PythonProcess {
  private running: Running | undefined;
  private readonly oneAtATime = new PQueue({ concurrency: 1 });
  private idle: NodeJS.Timeout | undefined;
  private idleMs = IDLE_MS;
  private facts: PythonFacts = {};
  /** Of the function's file, as it was at first. */
  readonly digest: string;

  /** @param timeout in seconds, for one batch. */
  constructor(
    private readonly program: PythonProgram,
    private readonly bridge: string,
    private readonly timeout: number,
  ) {
    this.digest = digestOfSource(program.file);
  }

  /** Throws a `Problem` if the function cannot be loaded. */
  start(signal: AbortSignal): Promise<PythonFacts> {
    return this.inTurn(signal, () => Promise.resolve(this.facts));
  }

  /** Throws a `Rejection` if the function fails, hangs or takes its process down. */
  ask(texts: readonly string[], signal: AbortSignal): Promise<Row[]> {
    return this.inTurn(signal, async (running) => {
      running.child.stdin.write(`${JSON.stringify(texts)}\n`);
      return rowsSchema.parse(await this.replyOf(running, this.timeout));
    });
  }

  /** From now on it runs only while it has work. */
  retire(): void {
    this.idleMs = 0;
    if (this.oneAtATime.pending === 0) this.stop();
  }

  stop(): void {
    clearTimeout(this.idle);
    this.running?.child.kill('SIGKILL');
    this.running = undefined;
  }

  /** A cancelled batch is left to finish, since that is quicker than loading the model again. */
  private inTurn<T>(signal: AbortSignal, work: (running: Running) => Promise<T>): Promise<T> {
    const done = this.oneAtATime.add(async () => {
      signal.throwIfAborted();
      clearTimeout(this.idle);
      try {
        return await work(this.running ?? (await this.launch()));
      } finally {
        this.idle = setTimeout(() => this.stop(), this.idleMs).unref();
      }
    });
    return unlessAborted(done, signal);
  }

  private async launch(): Promise<Running> {
    const { interpreter, file, name } = this.program;
    if (digestOfSource(file) !== this.digest) {
      throw new Problem(`${basename(file)} has been edited. Scan again to start afresh.`);
    }
    const limits = [LOADING * this.timeout, this.timeout].map(String);
    // Windows looks for a program in the working folder first, so that must not be the user's.
    const child = spawn(interpreter, [this.bridge, file, name, ...limits], {
      cwd: dirname(this.bridge),
      windowsHide: true,
    });
    const running: Running = {
      child,
      lines: createInterface({ input: child.stdout })[Symbol.asyncIterator](),
      ended: new Promise((resolve) => {
        child.on('error', (error) => resolve(`could not be started (${describeFileError(error)})`));
        child.on('close', (code, signal) => resolve(`ended with ${signal ?? `exit code ${code ?? ''}`}`));
      }),
      output: '',
    };
    child.stdin.on('error', () => undefined); // Its end says more.
    child.stderr
      .setEncoding('utf8')
      .on('data', (chunk: string) => (running.output = (running.output + chunk).slice(-KEPT_OUTPUT)));
    // Only a wait for a reply keeps our own process alive.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as { unref?: () => void }).unref?.();
    this.running = running;
    void running.ended.then(() => this.running === running && (this.running = undefined));
    try {
      this.facts = factsSchema.parse(await this.replyOf(running, LOADING * this.timeout));
      return running;
    } catch (error) {
      this.stop();
      throw new Problem(
        `Cannot load ${name} from ${file} in ${interpreter}, as ${messageOf(error)}. The option "python" chooses the interpreter.`,
      );
    }
  }

  private async replyOf(running: Running, seconds: number): Promise<unknown> {
    running.output = '';
    let deadline: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>(
      (resolve) => (deadline = setTimeout(resolve, 1000 * (seconds + GRACE_SECONDS), undefined)),
    );
    try {
      const line = await Promise.race([markedLineOf(running), late]);
      if (line === undefined) {
        const ending = await Promise.race([running.ended, late]);
        if (this.running === running) this.stop();
        const isLate = ending === undefined || /^Timeout \(/m.test(running.output);
        const cause = isLate ? `the function gave no answer in ${duration(seconds)}` : `Python ${ending}`;
        throw new Rejection(500, [cause, lastWordsIn(running.output)].filter(Boolean).join(': '));
      }
      const { result, error } = replySchema.parse(JSON.parse(line));
      if (error) throw new Rejection(500, `the function failed: ${inOneLine(error)}`);
      return result;
    } finally {
      clearTimeout(deadline);
    }
  }
}

/** The interpreter may print before the bridge can stop it. */
async function markedLineOf({ lines }: Running): Promise<string | undefined> {
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    if (line.value.startsWith(MARK)) return line.value.slice(MARK.length);
  }
  return undefined;
}

/** Of a crash or a hang, the main thread's innermost calls, which that traceback lists first. Otherwise what was last printed. */
function lastWordsIn(output: string): string {
  const calls = output
    .split(/^(?:Current thread|Thread|Stack) .*most recent call first.*$/m)
    .slice(1)
    .at(-1);
  const lines = (calls ?? output)
    .trim()
    .split('\n')
    .filter((line) => !line.includes('bridge.py'));
  return inOneLine(calls === undefined ? lines.slice(-3) : lines.filter((line) => line.includes('File ')).slice(0, 3));
}

function inOneLine(parts: readonly string[]): string {
  const lines = parts.flatMap((part) => part.split('\n')).map((line) => line.trim());
  return lines
    .filter((line) => /[^\s^~]/.test(line))
    .map((line) => excerpt(line, 300))
    .join(' | ');
}

export function digestOfSource(file: string): string {
  try {
    return createHash('sha256').update(readFileSync(file)).digest('hex');
  } catch (error) {
    throw new Problem(`Cannot read the classifier's file ${file}: ${describeFileError(error)}.`);
  }
}

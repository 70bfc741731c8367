/** A function in the user's own Python, asked and recognised as a server is. */

import { resolve } from 'node:path';
import { Problem } from '../../core/failure';
import type { Options } from '../../core/options';
import {
  describeProgram,
  isInterpreterPath,
  pythonFunctionIn,
  type PythonProgram,
  referenceTo,
} from '../../core/python/reference';
import type { Victim } from '../../core/scoring/models';
import { type OutsideParts, outsideVictim } from '../remote/outside-victim';
import type { Connection } from '../remote/protocols/protocol';
import { RateLimiter } from '../remote/rate-limiter';
import { digestOfSource, PythonProcess } from './python-process';

export function programOf({ victim, python }: Pick<Options, 'victim' | 'python'>): PythonProgram {
  const named = pythonFunctionIn(victim);
  if (!named) throw new Problem('A Python classifier is named python:FILE:FUNCTION, such as python:victim.py:predict.');
  const interpreter = python ?? (process.platform === 'win32' ? 'python' : 'python3');
  return {
    ...named,
    file: resolve(named.file),
    interpreter: isInterpreterPath(interpreter) ? resolve(interpreter) : interpreter,
  };
}

/** Keeps one process for each program. */
export class PythonVictims {
  private readonly current = new Map<string, PythonProcess>();
  private readonly retired = new Set<PythonProcess>();

  constructor(private readonly bridge: string) {}

  /** The caller has the user's consent to run it. */
  async connect(options: Options, parts: OutsideParts, signal: AbortSignal): Promise<Victim> {
    const program = programOf(options);
    const key = JSON.stringify([program, digestOfSource(program.file), options.timeout]);
    const python = this.current.get(key) ?? new PythonProcess(program, this.bridge, options.timeout);
    this.current.set(key, python);
    const facts = await python.start(signal);
    const limiter = new RateLimiter(options, parts.onQueries, parts.observer);
    const ask: Connection['ask'] = async (texts, asking) => {
      await limiter.admit(texts.length, asking);
      return python.ask(texts, asking);
    };
    const address = referenceTo(program);
    const victim = await outsideVictim(
      {
        address,
        identity: [describeProgram(program), python.digest],
        limiter,
        connection: { ask, scores: options.scores ?? 'probabilities' },
        fault: `${address} does not work`,
        noPairs: 'A Python classifier takes one text at a time, and not a pair. Name one text in the "field" option.',
      },
      { ...options, maskToken: options.maskToken ?? facts.maskToken ?? undefined },
      parts,
      signal,
    );
    return options.maskToken === undefined && facts.maskToken === null ? { ...victim, lacksMask: true } : victim;
  }

  /** The next connection loads its model afresh, in case that was retrained. */
  refresh(): void {
    for (const python of this.current.values()) {
      python.retire();
      this.retired.add(python);
    }
    this.current.clear();
  }

  close(): void {
    for (const python of [...this.current.values(), ...this.retired]) python.stop();
  }
}

/** What a scan goes through: all that its files hold, or a pilot's sample of that. */
import { group } from 'd3-array';
import { declared } from '../core/failure';
import type { Options } from '../core/options';
import type { Entry } from '../core/passage';
import { Random, Reservoir } from '../core/statistics/random';
import { entriesIn, type Input, type Listeners } from './input';
import { Load } from './meter';

export interface Job {
  readonly input: Input;
  readonly options: Options;
  readonly listeners: Listeners;
}

export interface Workload {
  entriesOf(job: Job): AsyncIterable<Entry> | Iterable<Entry>;
  /** Of the jobs that have been counted so far. */
  readonly loads: ReadonlyMap<Job, Load>;
  /** Begins to count, unless that has begun. */
  count(): void;
}

/** It counts the files in a second reading, which is worth its time only while models work. */
export function everything(jobs: readonly Job[], signal: AbortSignal): Workload {
  const loads = new Map<Job, Load>();
  const count = async (): Promise<void> => {
    for (const job of jobs.filter(({ input }) => !input.stream)) {
      const load = new Load();
      for await (const entry of entriesIn(job.input, job.options)) {
        if (signal.aborted) return;
        load.add([entry]);
      }
      loads.set(job, load);
    }
  };
  let counting: Promise<void> | undefined;
  return {
    loads,
    count: () => void (counting ??= count()),
    entriesOf: ({ input, options, listeners }) => entriesIn(input, options, listeners),
  };
}

export interface Sampling {
  readonly rows: number;
  readonly seed: number;
}

export interface Sample extends Workload {
  readonly sampledRows: number;
  /** Of the whole. */
  readonly rows: number;
  readonly whole: Load;
  readonly readingSeconds: number;
}

/** From all of every file, since files are often sorted by label. What concerns a whole file is always kept. */
export async function sampleOf(jobs: readonly Job[], { rows, seed }: Sampling, signal: AbortSignal): Promise<Sample> {
  const began = performance.now();
  const reservoir = new Reservoir<{ job: Job; entries: Entry[] }>(rows, new Random(seed));
  const faults: { job: Job; entries: Entry[] }[] = [];
  const whole = new Load();
  for (const job of jobs) {
    let entries: Entry[] = [];
    for await (const entry of entriesIn(job.input, job.options, job.listeners)) {
      signal.throwIfAborted();
      whole.add([entry]);
      if (entry.origin.row === undefined) faults.push({ job, entries: [entry] });
      else if (entry.origin.row === entries[0]?.origin.row) entries.push(entry);
      else reservoir.offer({ job, entries: (entries = [entry]) });
    }
  }
  const byJob = group([...reservoir.items, ...faults], ({ job }) => job);
  const drawn = new Map(jobs.map((job) => [job, byJob.get(job)?.flatMap(({ entries }) => entries) ?? []]));
  return {
    entriesOf: (job) => declared(drawn.get(job)),
    loads: new Map(Array.from(drawn, ([job, entries]) => [job, new Load().add(entries)])),
    count: () => undefined,
    sampledRows: Math.min(rows, reservoir.offered),
    rows: reservoir.offered,
    whole,
    readingSeconds: (performance.now() - began) / 1000,
  };
}

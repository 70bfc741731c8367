import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import PQueue from 'p-queue';
import { batchesOf } from '../../core/scoring/batches';
import type { InSlices } from '../../models/local-models';

/** Who gets the models first. A scan from disk can take hours, so it yields to all that a person is looking at. */
const PRIORITY = { command: 3, visible: 2, open: 1, workspace: 0 } as const;

export type Priority = keyof typeof PRIORITY;

/** A model's run cannot be interrupted. One of this length ends while the editor still waits for the next keystroke. */
const SLICE_SECONDS = 0.25;

/**
 * The models serve one batch at a time, the most urgent first. Nobody waits for a batch of the workspace to end: it
 * runs in slices, and stands still between two for as long as there is other work.
 */
export class Scheduler {
  private readonly urgent = new PQueue({ concurrency: 1 });
  private readonly background = new PQueue({ concurrency: 1 });
  private readonly events = new EventEmitter();
  /** Of the workspace's batch that is under way. */
  private yielding: AbortSignal | undefined;
  private claims = 0;
  private stoodStill = 0;
  private sliceCharacters = 500;

  /** In milliseconds. It stops while the workspace's work does, so that a wait is not taken for slow models. */
  readonly clock = (): number => performance.now() - this.stoodStill;

  run<T>(priority: Priority, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const isUrgent = priority !== 'workspace';
    const result = new Promise<T>((resolve, reject) => {
      const turn = async (): Promise<void> => {
        if (!isUrgent) await this.untilFree(signal);
        signal.throwIfAborted();
        if (!isUrgent) this.yielding = signal;
        try {
          resolve(await work());
        } finally {
          if (!isUrgent) this.yielding = undefined;
        }
        // The caller may have a next batch, which must be in line before a less urgent one is let in.
        await nextTick();
      };
      (isUrgent ? this.urgent : this.background).add(turn, { priority: PRIORITY[priority] }).catch(reject);
    });
    return isUrgent ? this.claim(result) : result;
  }

  /** Keeps the workspace's work off the models until this has settled, and its caller could ask for a turn. */
  claim<T>(wait: Promise<T>): Promise<T> {
    this.claims++;
    const release = (): void => void setImmediate(() => --this.claims === 0 && this.events.emit('free'));
    wait.then(release, release);
    return wait;
  }

  readonly inSlices: InSlices = async (items, signal, run) => {
    if (signal !== this.yielding) return run(items);
    const sizeOf = (item: unknown): number => JSON.stringify(item).length;
    const results: Awaited<ReturnType<typeof run>> = [];
    while (results.length < items.length) {
      await this.untilFree(signal);
      const [slice = []] = batchesOf(items.slice(results.length), sizeOf, this.sliceCharacters);
      const began = performance.now();
      results.push(...(await run(slice)));
      const fitting = (sizeOf(slice) * SLICE_SECONDS * 1000) / (performance.now() - began);
      this.sliceCharacters = Math.min(2 * this.sliceCharacters, (this.sliceCharacters + fitting) / 2);
    }
    return results;
  };

  private async untilFree(signal: AbortSignal): Promise<void> {
    const began = performance.now();
    while (this.claims > 0) await once(this.events, 'free', { signal });
    this.stoodStill += performance.now() - began;
  }
}

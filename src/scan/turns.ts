import { setImmediate as nextTick } from 'node:timers/promises';
import PQueue from 'p-queue';

/** Who gets the models first. A scan from disk can take hours, so it yields to all that a person is looking at. */
const PRIORITY = { command: 3, visible: 2, open: 1, workspace: 0 } as const;

export type Priority = keyof typeof PRIORITY;

/** The models serve one batch at a time, the most urgent first. */
export class Turns {
  private readonly queue = new PQueue({ concurrency: 1 });

  take<T>(priority: Priority, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const turn = async (): Promise<void> => {
        signal.throwIfAborted();
        resolve(await work());
        // The caller may have a next batch, which must be in line before a less urgent one is let in.
        await nextTick();
      };
      this.queue.add(turn, { priority: PRIORITY[priority] }).catch(reject);
    });
  }
}

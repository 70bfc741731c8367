import { messageOf } from '../core/failure';

/** What came of the last action. */
export interface Message {
  readonly text: string;
  readonly isError: boolean;
}

interface Action {
  readonly run: () => unknown;
  /** What it is to the user, if it acts on whichever line is chosen by then. */
  readonly describe?: () => string | undefined;
}

/** Runs the user's actions one after another, so that a key which is typed ahead does what it would have done later. */
export class ActionQueue {
  message: Message | undefined;
  private readonly waiting: Action[] = [];
  private isRunning = false;

  constructor(readonly onChange: () => void) {}

  get isBusy(): boolean {
    return this.isRunning;
  }

  isLast(run: Action['run'] | undefined): boolean {
    return run !== undefined && this.waiting.at(-1)?.run === run;
  }

  add(run: Action['run'], describe?: Action['describe']): void {
    this.waiting.push({ run, describe });
    if (!this.isRunning) void this.runAll();
    this.onChange();
  }

  say(text: string, isError = false): void {
    this.message = { text, isError };
  }

  private async runAll(): Promise<void> {
    this.isRunning = true;
    for (let action; (action = this.waiting.shift()); this.onChange()) {
      try {
        await action.run();
      } catch (error) {
        this.giveUp(messageOf(error));
      }
    }
    this.isRunning = false;
    this.onChange();
  }

  /** After a failure the cursor is not where the user expects it, so what they typed next would meet the wrong lines. */
  private giveUp(cause: string): void {
    const all = this.waiting.splice(0);
    this.waiting.push(...all.filter(({ describe }) => describe?.() === undefined));
    const dropped = all.flatMap(({ describe }) => describe?.() ?? []);
    this.say(dropped.length > 0 ? `${cause} What you typed next was not done: ${dropped.join(', ')}.` : cause, true);
  }
}

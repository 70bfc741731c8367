/** An error that is the user's to mend. Its message names the cause and the remedy, and is shown without a stack. */
export class Problem extends Error {}

/** Its remedy is some lines of code, which keep their line ends where a message's are spelled out. */
export class ProblemWithCode extends Problem {
  constructor(
    readonly advice: string,
    readonly lines: string,
  ) {
    super(`${advice}\n\n${lines}`);
  }
}

/** Why one text of a batch has no result. The rest of the batch goes on. */
export interface Failure {
  readonly reason: string;
  /** Set when the text is too long for a model: its length as a multiple of the limit. */
  readonly overflow?: number;
  /** Set when the text seems to be in a language that the detector does not know: its code, if that is known. */
  readonly language?: string;
  /** Set when the text is no prose, so that the rules which need no model are all that it gets. */
  readonly isMarkup?: true;
  /** Set when the victim will answer no more, as it is down, out of budget or replaced: the message for the user. */
  readonly stop?: string;
}

export type Attempt<T extends object> = T | Failure;

export function isFailure(attempt: object): attempt is Failure {
  return 'reason' in attempt;
}

/** Why the work must end, if any of these says so. */
export function stopAmong(attempts: readonly object[]): string | undefined {
  return attempts.filter(isFailure).find(({ stop }) => stop !== undefined)?.stop;
}

/** Runs a batch step on the attempts that have succeeded so far. Failures keep their places. */
export async function andThen<T extends object, U extends object>(
  attempts: readonly Attempt<T>[],
  step: (values: T[]) => Promise<Attempt<U>[]>,
): Promise<Attempt<U>[]> {
  const values = attempts.filter((attempt): attempt is T => !isFailure(attempt));
  const results = values.length > 0 ? await step(values) : [];
  let next = 0;
  return attempts.map((attempt) => (isFailure(attempt) ? attempt : itemAt(results, next++)));
}

export function mapSuccess<T extends object, U extends object>(
  attempt: Attempt<T>,
  change: (value: T) => Attempt<U>,
): Attempt<U> {
  return isFailure(attempt) ? attempt : change(attempt);
}

/** For a caller that cannot go on without it. */
export function succeeded<T extends object>(attempt: Attempt<T>): T {
  if (isFailure(attempt)) throw new Problem(attempt.reason);
  return attempt;
}

/** Makes a sentence of a problem whose message is only a cause: `Cannot use ${what}: ${cause}.` */
export async function using<T>(what: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof Problem ? new Problem(`Cannot use ${what}: ${error.message}.`) : error;
  }
}

/** An index that the caller knows to be in range. */
export function itemAt<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`There is no item ${index} among ${items.length}.`);
  return item;
}

/** What the caller knows to be there, such as a model that its detector asked for. */
export function declared<T>(value: T | undefined): T {
  if (value === undefined) throw new RangeError('Something is used that was never provided.');
  return value;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

const FILE_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  ELOOP: 'it is a link that leads back to itself',
  EACCES: 'permission denied',
  EPERM: 'that is not permitted, or another program has it open',
  EBUSY: 'another program has it open',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'your disk quota is used up',
  EFBIG: 'the file would be larger than this system allows. See "ulimit -f"',
  EPIPE: 'the program that was reading it has closed the pipe',
};

export function describeFileError(error: unknown): string {
  return FILE_ERRORS[String(codeOf(error))] ?? messageOf(error);
}

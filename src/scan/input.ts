import { basename } from 'node:path';
import { isNotable } from '../checks';
import { describeFileError, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Entry } from '../core/passage';
import { refusePointer } from '../core/pointers';
import { type Split, splitNamedBy } from '../core/splits';
import type { BinaryFormat, Format, ReadingContext } from '../formats/format';
import { type Bytes, bytesIn, verified, withStart } from '../formats/text/bytes';
import { type Lines, linesOfBytes, linesOfText } from '../formats/text/lines';

export interface Input {
  /** The path as it was given. */
  readonly file: string;
  readonly format: Format;
  /** Where its dataset has several. */
  readonly split?: Split;
  /** For standard input or a pipe, which can be read only once. */
  readonly stream?: () => Bytes;
  /** What an editor shows, which is read in place of the file. */
  readonly text?: string;
}

export type Listeners = Partial<
  Pick<
    ReadingContext,
    | 'isGlimpse'
    | 'wantsCells'
    | 'wantsUnread'
    | 'wantsTurns'
    | 'onNote'
    | 'onLeftOut'
    | 'onFields'
    | 'onEncoding'
    | 'onLabel'
  >
>;

/** A file that cannot be read as a whole ends with an entry that says why. */
export async function* entriesIn(
  input: Input,
  options: ReadingContext['options'],
  listeners: Listeners = {},
): AsyncGenerator<Entry, void> {
  try {
    let isEmpty = true;
    for await (const entry of read(input, options, listeners)) {
      isEmpty = false;
      yield entry;
    }
    const split = splitNamedBy(basename(input.file));
    if (isEmpty && split) listeners.onNote?.(`it is named as the ${split} split, but has no rows`);
  } catch (error) {
    yield { origin: { file: input.file }, reason: describeFileError(error) };
  }
}

export function read(
  input: Input,
  options: ReadingContext['options'],
  listeners: Listeners = {},
): AsyncIterable<Entry> {
  const { file, format, stream, text } = input;
  const context = contextFor(input, options, listeners);
  if ('read' in format) {
    const open = (): Bytes => bytesIn(file);
    const bytes = stream?.() ?? (context.isGlimpse ? open() : verified(open));
    return format.read(text === undefined ? linesOfBytes(bytes, context) : linesOfText(text), context);
  }
  if (stream) throw new Problem(`the ${format.name} format cannot be read from a pipe. Name a file`);
  return entriesOfBinary(format, context);
}

async function* entriesOfBinary(format: BinaryFormat, context: ReadingContext): AsyncGenerator<Entry, void> {
  const { start, chunks } = await withStart(bytesIn(context.file));
  await chunks.close();
  refusePointer(start.toString('latin1'));
  yield* format.readFile(context);
}

export function contextFor(
  { file, stream, text }: Omit<Input, 'format'>,
  options: ReadingContext['options'],
  listeners: Listeners = {},
): ReadingContext {
  const quiet = { options, onNote: () => undefined, onLeftOut: () => undefined };
  const reread = (): Lines => (text === undefined ? linesOfBytes(bytesIn(file), quiet) : linesOfText(text));
  return { file, isNotable, ...(stream ? { isStream: true } : { path: file, reread }), ...quiet, ...listeners };
}

/** Passes on what was guessed about a file. */
export function telling(observer: Observer, file: string): Listeners {
  return { onNote: (message) => observer.notice({ kind: 'info', message: `${file}: ${message}.` }) };
}

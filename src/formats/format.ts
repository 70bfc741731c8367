import type { OptionLayer, ReadingOptions } from '../core/options';
import type { Entry } from '../core/passage';
import type { Piece, Plan } from './export-plan';
import type { Fields } from './fields/choice';
import type { FieldSample } from './fields/sample';
import type { Relabel } from './labels/change';
import type { Bytes } from './text/bytes';
import type { DecodingContext, Lines } from './text/lines';

/** A bad row is an `Unreadable` entry. A file that cannot be read as a whole throws a `Problem`. */
export type Format = TextFormat | BinaryFormat;

export interface TextFormat extends Named {
  read(lines: Lines, context: ReadingContext): AsyncIterable<Entry>;
}

/** It has its index at its end, so it cannot come as a stream. */
export interface BinaryFormat extends Named {
  readFile(context: ReadingContext): AsyncIterable<Entry>;
}

interface Named {
  readonly name: string;
  /** As people call it. */
  readonly title: string;
  readonly extensions: readonly string[];
  /** Whether it holds paragraphs, and not rows with fields. */
  readonly isDocument?: boolean;
  /** Deals a file's rows out to two files. Absent from a format that has no rows. */
  readonly split?: (plan: Plan, context: ExportContext) => AsyncIterable<Piece>;
  /** The extension of what `split` writes, where that need not be the file's own. */
  readonly writtenAs?: string;
}

export interface ReadingContext extends DecodingContext {
  readonly file: string;
  readonly options: ReadingOptions & Pick<OptionLayer, 'trustLabels'>;
  /** Whether only its first rows are wanted, and none is judged, so that its checksums are not waited for. */
  readonly isGlimpse?: boolean;
  /** Where it is on disk, for a format that takes its labels from the files and folders around it. */
  readonly path?: string;
  /** Gives its lines anew. A pipe cannot. */
  readonly reread?: () => Lines;
  /** Whether a rule that needs no model has something to say of a text. A part that is not prose is a passage only then. */
  readonly isNotable: (text: string) => boolean;
  /** Whether passages get their rows' `cells`. */
  readonly wantsCells?: boolean;
  /** Whether passages get what is `unread` of their rows. */
  readonly wantsUnread?: boolean;
  /** Whether the first passage of an example gets its `conversations`. */
  readonly wantsTurns?: boolean;
  /** Hears of prose that is neither checked nor counted as unchecked, in words that quote none of it. */
  readonly onLeftOut: (what: string) => void;
  /** Hears what was guessed or changed. */
  readonly onNote: (message: string, topic?: 'guessed-fields') => void;
  /** Hears of each row that has a place for a label, and is told how to put another there. */
  readonly onLabel?: (row: number, relabel: Relabel) => void;
  /** Hears of each table of a dataset. No text field is chosen if none fits. */
  readonly onFields?: (fields: Fields, sample: FieldSample) => void;
}

export interface ExportContext extends ReadingContext {
  readonly bytes: () => Bytes;
  readonly reread: () => Lines;
  /** Gives its entries anew. */
  readonly entries: (listeners: Partial<ReadingContext>) => AsyncIterable<Entry>;
}

import type { Failure } from './failure';
import type { MappedText } from './source-map';

/** Where a text came from. With only a file, it stands for what was not read of that file. */
export interface Origin {
  readonly file: string;
  /** Counts rows, or a document's paragraphs, from 1. */
  readonly row?: number;
  readonly line?: number;
  readonly field?: string;
  /** As the file wrote it, so that a 19-digit number keeps its digits. */
  readonly id?: string;
  readonly label?: string;
}

/** One field of a row, or one paragraph of a document. Its text is never blank. */
export interface Passage extends MappedText {
  readonly origin: Origin;
}

/** A row or paragraph from which no text could be taken. */
export interface Unreadable extends Failure {
  readonly origin: Origin;
}

/** What a format reads from a file. */
export type Entry = Passage | Unreadable;

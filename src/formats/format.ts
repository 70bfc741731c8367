import type { OptionLayer } from '../core/options';
import type { Entry } from '../core/passage';
import type { Lines } from './lines';

export interface Format {
  readonly name: string;
  readonly extensions: readonly string[];
  /** A bad row is an `Unreadable` entry. A file that cannot be read as a whole throws a `Problem`. */
  read(lines: Lines, context: ReadingContext): AsyncIterable<Entry>;
}

export interface ReadingContext {
  readonly file: string;
  readonly options: Pick<OptionLayer, 'field' | 'idField' | 'labelField' | 'trustLabels'>;
  /** Hears what was guessed about the file. */
  readonly onGuess: (message: string) => void;
}

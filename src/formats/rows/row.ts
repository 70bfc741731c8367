/** What the reader of a dataset format makes of its file. */
import type { Attempt } from '../../core/failure';
import type { MappedText } from '../../core/source-map';

export interface Row {
  /** A file may have several tables, one after another, each with its own fields. */
  readonly table?: string;
  readonly line?: number;
  readonly values: Attempt<readonly Value[]>;
}

export interface Value {
  /** Where it stands: `messages[1].content`. */
  readonly path: string;
  /** The field that it belongs to: `messages[].content`. */
  readonly field: string;
  /** `string`, `null`, or another word that can follow "a". */
  readonly type: string;
  /** As the file wrote it. A number is never parsed, which could change its digits. */
  readonly spelling: string;
  /** In a workbook. */
  readonly cell?: string;
  /** For a string. */
  readonly decode: () => MappedText;
}

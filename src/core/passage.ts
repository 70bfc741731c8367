import { type Failure, isFailure } from './failure';
import type { Labelled } from './query';
import type { MappedText } from './source-map';
import type { Split } from './splits';
import type { PartRole } from './tasks/task';
import type { Conversation } from './turns';

/** Where a text came from. Without a row, it stands for what was not read of the file or table. */
export interface Origin {
  readonly file: string;
  /** The file within a zip file. */
  readonly member?: string;
  /** A workbook's sheet, or the path in a JSON file under which the rows stand. */
  readonly table?: string;
  /** Where the file holds several splits, in its members, its tables or a column. */
  readonly split?: Split;
  /** Counts a file's rows, or a document's paragraphs, from 1. */
  readonly row?: number;
  /** Absent in a binary file. */
  readonly line?: number;
  /** Where the row starts, if it shares its line, as in JSON that is all on one. */
  readonly column?: number;
  /** In a workbook, such as B7. */
  readonly cell?: string;
  readonly field?: string;
  /** What the text is to its example. The default is `text`. */
  readonly part?: PartRole;
  /** Who wrote a message of a chat. */
  readonly role?: string;
  /** As the file wrote it, so that a 19-digit number keeps its digits. */
  readonly id?: string;
  /** Of several annotations in one row, it is the ground truth or else the commonest. */
  readonly label?: string;
  /** Where the label is a list of several classes. */
  readonly labels?: readonly string[];
  /** Where the file stores the label as a number, and names it elsewhere. */
  readonly labelNumber?: string;
  /** Who gave the label. */
  readonly annotator?: string;
  /** Where the row holds several annotations. */
  readonly votes?: readonly Vote[];
  /** What it is a vote on, where the file says so. */
  readonly item?: string;
  /** The label that is known to be right, if it is a gold question. */
  readonly gold?: string;
  /** That the annotation tool has it as rejected, so that it counts for nothing. */
  readonly withdrawn?: true;
}

export interface Vote {
  readonly label: string;
  readonly annotator?: string;
}

/** What the votes on an item come to. */
export interface Consensus {
  /** Counts the dataset's items from 1. */
  readonly item: number;
  /** Null if it has no vote. */
  readonly label: string | null;
  readonly confidence: number;
  readonly votes: number;
  /** That this row has no label, or one that the others overrule. */
  readonly outvoted?: true;
}

/** One part of a row's example, or one paragraph of a document. Its text is never blank, and in a binary file its map is empty. */
export interface Passage extends MappedText, Labelled {
  readonly origin: Origin;
  /** The name of its table's task. */
  readonly task?: string;
  /** Absent if it is all of its example. A reader gives the parts of one in a row. */
  readonly example?: {
    /** A hash of all its texts. */
    readonly key: string;
    readonly parts: number;
  };
  /** The row's fields by path, cut short for display. Only for a reader that asks. */
  readonly cells?: Readonly<Record<string, string>>;
  /** The row's other values, without its bookkeeping. Only for a reader that asks. */
  readonly unread?: string;
  /** On the first part of an example that a model is to be trained on. Only for a reader that asks. */
  readonly conversations?: readonly Conversation[];
  /** All else in a tool's row that could be taken for its label. */
  readonly mentions?: readonly string[];
  /** Given by an audit, where the dataset has votes. */
  readonly consensus?: Consensus;
}

/** A part, a row or a paragraph from which no text could be taken. */
export interface Unreadable extends Failure, Pick<Passage, 'cells' | 'example'> {
  readonly origin: Origin;
}

/** What a format reads from a file. */
export type Entry = Passage | Unreadable;

export function passagesIn(entries: readonly Entry[]): Passage[] {
  return entries.filter((entry): entry is Passage => !isFailure(entry));
}

/** Gathers what is made of a file's entries, one at a time, into whole examples. */
export class ExampleGatherer<T> {
  private parts: T[] = [];

  /** Gives all the parts of an example once the last has come. */
  add({ example }: Entry, part: T): T[] | undefined {
    if (!example) return [part];
    if (this.parts.push(part) < example.parts) return undefined;
    const { parts } = this;
    this.parts = [];
    return parts;
  }
}

/** The entries of each example. */
export async function* examplesIn(entries: AsyncIterable<Entry> | Iterable<Entry>): AsyncGenerator<Entry[], void> {
  const gatherer = new ExampleGatherer<Entry>();
  for await (const entry of entries) {
    const parts = gatherer.add(entry, entry);
    if (parts) yield parts;
  }
}

/** Where a person would look for it in its file. Undefined if it stands for the whole file. */
export function describePlace({ member, ...origin }: Origin): string | undefined {
  const { table, row, line, column, cell } = origin;
  if (member !== undefined) return [member, describePlace(origin) ?? []].flat().join(', ');
  if (line !== undefined && column === undefined) return `line ${line}`;
  if (cell !== undefined) return `${table ?? ''}!${cell}`;
  return row === undefined ? table : `row ${row}`;
}

/** The file, and the place in it if there is one. */
export function describeOrigin(origin: Origin): string {
  return [origin.file, describePlace(origin) ?? []].flat().join(', ');
}

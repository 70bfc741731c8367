import { basename } from 'node:path';
import { itemAt } from '../../../core/failure';
import { describePlace, type Origin, type Passage } from '../../../core/passage';
import type { Query } from '../../../core/query';
import { type Split, SPLITS } from '../../../core/splits';
import { taskOf } from '../../../core/tasks';
import type { PartRole, Task } from '../../../core/tasks/task';
import { hashOfText } from '../../../numerics/text-hash';
import { type Flaw, flawsIn } from './flaws';
import type { Vocabulary } from './tokens';

/** One text of an example. */
export interface Part {
  readonly example: Example;
  /** Counts through all the parts of a corpus. */
  readonly index: number;
  readonly role: PartRole;
  /** Undefined for the other half of a pair, where that is not checked. */
  readonly origin: Origin | undefined;
  readonly text: string;
  /** In the example's text. */
  readonly start: number;
  readonly tokens: Int32Array;
}

/** What a dataset rule judges. There are millions, so it keeps only what it cannot derive, and is its own part if it has but one. */
export class Example implements Part {
  /** Its parts, each on a line of its own. */
  readonly text: string;
  /** These two may change once, when all the rows have been read and show what a -1 or a file's name means. */
  label: string | undefined;
  annotator: string | undefined;
  /** Of its first part. */
  readonly origin: Origin;
  readonly task: Task;
  /** A hash of the row's values that are neither its texts nor its label. */
  readonly unread: number | undefined;
  /** Of its turns. Undefined if it has none. */
  readonly flaws: readonly Flaw[] | undefined;
  readonly start = 0;
  /** In tokens. */
  readonly length: number;
  private readonly compound: { readonly parts: readonly Part[]; readonly query: Query } | undefined;
  private readonly firstToken: number;

  /**
   * @param rank of its split. It must not be the same as an example of a higher one.
   * @param index of its first part.
   */
  constructor(
    passages: readonly Passage[],
    readonly rank: number,
    readonly index: number,
    readonly vocabulary: Vocabulary,
  ) {
    const first = itemAt(passages, 0);
    const { pair, label, origin, unread } = first;
    const isPairChecked = !pair || passages.length > 1;
    const pieces = isPairChecked ? passages : [...passages, { text: pair.text, origin: undefined }];
    this.text = pieces.length === 1 ? first.text : pieces.map(({ text }) => text).join('\n');
    this.label = label?.trim() ? label : undefined;
    this.annotator = origin.annotator;
    this.origin = origin;
    this.task = taskOf(first);
    this.unread = unread === undefined ? undefined : hashOfText(unread);
    const flaws = first.conversations?.flatMap(flawsIn);
    this.flaws = flaws?.[0] && flaws;
    this.firstToken = vocabulary.texts.length;

    let start = 0;
    const parts = pieces.map((piece, offset) => {
      const tokens = vocabulary.add(piece.text);
      const extent = { start, characters: piece.text.length, firstToken: vocabulary.texts.append(tokens) };
      start += piece.text.length + 1;
      return new PartOfSeveral(this, index + offset, piece.origin, extent, tokens.length);
    });
    this.length = vocabulary.texts.length - this.firstToken;
    if (parts.length > 1) this.compound = { parts, query: pair ? { text: first.text, pair } : { text: this.text } };
  }

  get example(): this {
    return this;
  }

  /** Undefined for a row of a test set that is not audited. */
  get split(): Split | undefined {
    return SPLITS[this.rank];
  }

  /** Its label before the `labelMap` option. */
  get writtenLabel(): string | undefined {
    return this.origin.label ?? this.label;
  }

  get role(): PartRole {
    return this.origin.part ?? 'text';
  }

  get tokens(): Int32Array {
    return this.vocabulary.texts.view(this.firstToken, this.length);
  }

  get parts(): readonly Part[] {
    return this.compound?.parts ?? [this];
  }

  /** Those on which a signal about the whole example may stand. There is at least one. */
  get ownParts(): readonly Part[] {
    const own = this.parts.filter(({ role, origin }) => origin && !this.task.shared.includes(role));
    return own.length > 0 ? own : this.parts.slice(0, 1);
  }

  /** What a classifier would be given. */
  get query(): Query {
    return this.compound?.query ?? { text: this.text };
  }

  /** Where a person would look for it. Its file is named only if that is not the file of the row that speaks of it. */
  placeFor(speaker?: Example): string {
    const { file } = this.origin;
    const place = describePlace(this.origin) ?? '';
    if (speaker?.origin.file === file) return place;
    // The splits of a saved dataset differ only in their folders.
    const name = /^data-\d+-of-/.test(basename(file)) ? file.split(/[/\\]/).slice(-2).join('/') : basename(file);
    return `${place} of ${name}`;
  }
}

class PartOfSeveral implements Part {
  readonly start: number;
  private readonly characters: number;
  private readonly firstToken: number;

  constructor(
    readonly example: Example,
    readonly index: number,
    readonly origin: Origin | undefined,
    extent: Record<'start' | 'characters' | 'firstToken', number>,
    private readonly length: number,
  ) {
    this.start = extent.start;
    this.characters = extent.characters;
    this.firstToken = extent.firstToken;
  }

  get role(): PartRole {
    return this.origin?.part ?? 'text';
  }

  get text(): string {
    return this.example.text.slice(this.start, this.start + this.characters);
  }

  get tokens(): Int32Array {
    return this.example.vocabulary.texts.view(this.firstToken, this.length);
  }
}

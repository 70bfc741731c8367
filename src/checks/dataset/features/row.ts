import { basename } from 'node:path';
import { itemAt } from '../../../core/failure';
import { describePlace, type Origin, type Passage } from '../../../core/passage';
import type { Query } from '../../../core/query';
import type { Vocabulary } from './tokens';

interface Part {
  readonly origin: Origin;
  /** In the row's text. */
  readonly end: number;
}

/** What a dataset rule judges: all the passages of one row. There are millions, so it keeps only what it cannot derive. */
export class Row {
  /** Its passages, each on a line of its own, and the other half of a pair. */
  readonly text: string;
  readonly label: string | undefined;
  /** Of its first passage. */
  readonly origin: Origin;
  private readonly compound: { readonly parts: readonly Part[]; readonly query: Query } | undefined;
  private readonly firstToken: number;
  /** In tokens. */
  readonly length: number;

  constructor(
    passages: readonly Passage[],
    private readonly vocabulary: Vocabulary,
  ) {
    const { text: first, pair, label, origin } = itemAt(passages, 0);
    const texts = passages.map(({ text }) => text);
    this.text = (pair && !texts.includes(pair.text) ? [...texts, pair.text] : texts).join('\n');
    this.label = label?.trim() ? label : undefined;
    this.origin = origin;
    if (pair ?? passages.length > 1) {
      let end = -1;
      const parts = passages.map((passage) => ({ origin: passage.origin, end: (end += passage.text.length + 1) }));
      this.compound = { parts, query: pair ? { text: first, pair } : { text: this.text } };
    }
    const tokens = vocabulary.add(this.text);
    this.firstToken = vocabulary.texts.append(tokens);
    this.length = tokens.length;
  }

  get tokens(): Int32Array {
    return this.vocabulary.texts.view(this.firstToken, this.length);
  }

  get parts(): readonly Part[] {
    return this.compound?.parts ?? [{ origin: this.origin, end: this.text.length }];
  }

  /** What a classifier would be given. */
  get query(): Query {
    return this.compound?.query ?? { text: this.text };
  }

  /** Where a person would look for it. Its file is named only if that is not the file of the row that speaks of it. */
  placeFor(speaker?: Row): string {
    const place = describePlace(this.origin) ?? '';
    return speaker?.origin.file === this.origin.file ? place : `${place} of ${basename(this.origin.file)}`;
  }
}

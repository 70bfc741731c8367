/** What a detector examines, and what a victim is asked. */
export interface Query {
  readonly text: string;
  readonly pair?: Pair;
  /** Set for a part or a changed copy of a row's text. By this a stand-in victim knows a row that it was trained on. */
  readonly source?: string;
  /** Those of the `allowWords` option that stand in the text, in lower case. */
  readonly allowed?: readonly string[];
  /** Set for code, a comment or the like in a document. No model is given it. */
  readonly isMarkup?: true;
}

/** The other text of a sentence pair. It goes to the victim unchanged. */
export interface Pair {
  readonly text: string;
  readonly isFirst: boolean;
}

export interface Labelled extends Query {
  /** The label of its row, after the `labelMap` option. */
  readonly label?: string;
  /** The number by which its file stores that label. */
  readonly labelNumber?: string;
  /** By `holdsData`. */
  readonly isData?: true;
}

/** A query as the victim reads it. */
export type Sides = readonly [first: string, second?: string];

export function sidesOf({ text, pair }: Query): Sides {
  if (!pair) return [text];
  return pair.isFirst ? [pair.text, text] : [text, pair.text];
}

export function queriesOf(texts: readonly string[]): Query[] {
  return texts.map((text) => ({ text }));
}

/** Another text in the place of the query's own: a window of it, or a masked or reworded copy. */
export function withText(query: Query, text: string): Query {
  const { pair, allowed } = query;
  return { text, pair, source: query.source ?? startOf(query.text), allowed };
}

/** Enough to know a text by, and little enough to go with each window of a long one. */
export function startOf(text: string): string {
  return text.trim().slice(0, 1000);
}

/** Equal for queries that get equal answers. */
export function keyOf({ text, pair, source, allowed = [], isMarkup }: Query): string {
  if (isMarkup) return `\0markup ${text}`;
  const isPlain =
    !pair && allowed.length === 0 && (source === undefined || source === startOf(text)) && !text.startsWith('\0');
  return isPlain ? text : `\0${JSON.stringify([text, pair?.text, pair?.isFirst, source ?? startOf(text), ...allowed])}`;
}

export function distinct<T extends Query>(queries: readonly T[]): T[] {
  return [...new Map(queries.map((query) => [keyOf(query), query])).values()];
}

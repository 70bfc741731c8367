/** What a row says of its label, and how it would say another. */
import type { RowValues, Value } from '../rows/row';
import { type Change, Literal, type Written } from './change';

/** One question that the annotators answered: a plain column, or a control of a tool's form. */
export interface Control {
  readonly name: string;
  /** Those that hold its answers. */
  readonly fields: readonly string[];
  /** @param text the path of the text, since a row may hold a list of texts with a label each. */
  annotationsIn(row: RowValues, text: string): Annotation[];
}

/** One person's answer, or the place for one. */
export interface Annotation {
  /** Empty where there is no label. */
  readonly classes: readonly string[];
  /** Under which the file stores its one class. */
  readonly number?: string;
  readonly annotator?: string;
  readonly isGroundTruth?: boolean;
  /** Undefined if the file cannot hold that label here. */
  changesFor(label: string): Change[] | undefined;
}

/** A class, in the type that another value has. Undefined if that type cannot hold it. */
export function inTypeOf({ type, classes }: Pick<Value, 'type' | 'classes'>, name: string): Written | undefined {
  if (classes) return classes.includes(name) ? new Literal(String(classes.indexOf(name))) : undefined;
  if (type === 'number') return /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(name) ? new Literal(name) : undefined;
  if (type === 'boolean') return /^(true|false)$/i.test(name) ? new Literal(name) : undefined;
  return name;
}

/** Undefined if any part is. */
export function whole<T>(parts: readonly (T | undefined)[]): T[] | undefined {
  return parts.includes(undefined) ? undefined : (parts as T[]);
}

export function isFilled({ type, spelling }: Value): boolean {
  return type !== 'null' && spelling.trim() !== '';
}

/** Whether a value stands at a path, or anywhere below it. */
export function isWithin({ path }: Pick<Value, 'path'>, outer: string): boolean {
  return path.startsWith(outer) && (path.length === outer.length || '.['.includes(path.charAt(outer.length)));
}

/** A first look at a JSON file: its objects, and the first items of its lists. That is enough to say where the rows are. */
import { declared, isFailure, Problem } from '../../core/failure';
import { SAMPLE_ROWS, type Sampled } from '../fields/sample';
import { MOST_NESTING } from '../limits';
import type { Lines } from '../text/lines';
import { parseValue } from './parse-row';
import { type Container, type Item, JsonWalker } from './walker';

/** An object with more members is a table, and only these are looked at. */
export const MOST_MEMBERS = 1000;

export interface Part {
  readonly kind: 'list' | 'object' | 'value';
  readonly key: string;
  /** Its keys, from the top of the file. */
  readonly path: string;
  readonly container: Pick<Container, 'address' | 'length'>;
  /** Of an object. */
  readonly members: Part[];
  /** A value itself, or what a list's first items hold. Their fields are paths from the top of the file. */
  readonly values: Sampled[];
  /** Why a value cannot be read, and its source. */
  readonly damage?: { readonly reason: string; readonly text: string | undefined };
}

export interface Outline {
  /** Undefined if the file has no member at all. */
  readonly root: Part | undefined;
  /** Why the file could not be followed to its end. */
  readonly problem: Problem | undefined;
}

export async function outlineOf(lines: Lines): Promise<Outline> {
  const parts = new Map<Container, Part>();
  const partOf = (container: Container): Part => {
    const { parent, key = '', isList } = container;
    let part = parts.get(container);
    if (!part) {
      const path = parent ? pathWithin(partOf(parent), key) : '';
      parts.set(
        container,
        (part = { kind: isList ? 'list' : 'object', key, path, container, members: [], values: [] }),
      );
      if (parent) partOf(parent).members.push(part);
    }
    return part;
  };
  const walker = new JsonWalker((container) => {
    const { isList, length } = declared(container.parent);
    const enters = !isList && length < MOST_MEMBERS && container.address.split('/').length <= MOST_NESTING;
    if (enters) partOf(container);
    return enters;
  });
  let problem;
  try {
    for await (const line of lines) for (const item of walker.feed(line)) note(item, partOf(item.parent));
    walker.end();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    problem = error;
  }
  return { root: [...parts.values()].find(({ container }) => container.address === ''), problem };
}

function note({ index, key = '', start, json }: Item, parent: Part): void {
  if (index >= (parent.kind === 'list' ? SAMPLE_ROWS : MOST_MEMBERS)) return;
  const path = parent.kind === 'list' ? `${parent.path}[]` : pathWithin(parent, key);
  const parsed = isFailure(json) ? json : parseValue(json.text, start, path);
  // A list of numbers says no more by its second value, and may have millions.
  const values = isFailure(parsed)
    ? []
    : parsed
        .filter(({ type, field }, at) => type === 'string' || field !== parsed[at - 1]?.field)
        .map(({ field, type, spelling }) => ({ field, type, spelling }));
  if (parent.kind === 'list') {
    for (const value of values) parent.values.push(value);
  } else {
    const damage = isFailure(parsed) ? { ...parsed, text: isFailure(json) ? undefined : json.text } : undefined;
    parent.members.push({
      kind: 'value',
      key,
      path,
      container: { address: '', length: 0 },
      members: [],
      values,
      damage,
    });
  }
}

function pathWithin({ path }: Part, key: string): string {
  return path === '' ? key : `${path}.${key}`;
}

/** Of the part and all its members, with fields that start from the part. */
export function valuesWithin(part: Part): Sampled[] {
  const all = ({ values, members }: Part): Sampled[] => [...values, ...members.flatMap(all)];
  return all(part).map(({ field, type, spelling }) => ({
    type,
    spelling,
    field: field.slice(part.path.length).replace(/^\./, ''),
  }));
}

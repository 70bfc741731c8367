/** Which row a judged one has become, when its text has changed and it has no id. No text is stored for this. */
import { bisectLeft, group, sort } from 'd3-array';
import { itemAt } from '../core/failure';
import type { Passage } from '../core/passage';
import { taskOf } from '../core/tasks';
import { likenessOf, searchAmong, sketchOf } from '../numerics/sketch';
import { exampleKeyOf } from './reviews';
import type { Recorded } from './verdict-file';

/** The examples of one file that have text, in their order. */
export interface Examples {
  readonly rows: readonly number[];
  keyAt(index: number): string;
  idAt(index: number): string | undefined;
  sketchAt(index: number): string;
}

/** What a verdict keeps of its row's surroundings and wording, and the lapsed verdict that it takes the place of. */
export interface Trace extends Pick<Recorded, 'near' | 'sketch'> {
  readonly replaces?: Recorded;
}

const OFFSETS = [-2, -1, 1, 2];
const KEY_DIGITS = 8;
/** How alike a row must be by itself, and beside one of its old neighbours; and by how much it must lead the next. */
const ALIKE = { alone: 0.5, beside: 0.25, lead: 0.1 };
/** A row that is repeated more often than this says nothing of where its neighbours are. */
const MOST_COPIES = 50;

export class ExampleList implements Examples {
  readonly rows: number[] = [];
  private readonly facts: { readonly key: string; readonly id: string | undefined; readonly sketch: string }[] = [];
  private readonly judged = new Set<number>();

  add(parts: readonly Passage[], isJudged = false): void {
    const [first] = parts;
    if (!first) return;
    const { row = 0 } = first.origin;
    this.rows.push(row);
    if (isJudged) this.judged.add(row);
    this.facts.push({ key: exampleKeyOf(first), id: first.origin.id, sketch: sketchOfExample(parts) });
  }

  /** By its row, each of some lapsed verdicts whose row has not gone. */
  byRow(lapsed: readonly Recorded[]): Map<number | undefined, Recorded> {
    const successors = successorsOf(lapsed, this, (row) => this.judged.has(row));
    return new Map(Array.from(successors, ([record, row]) => [row, record]));
  }

  keyAt = (index: number): string => itemAt(this.facts, index).key;
  idAt = (index: number): string | undefined => itemAt(this.facts, index).id;
  sketchAt = (index: number): string => itemAt(this.facts, index).sketch;
}

/** Without what examples share by design, such as a system prompt. */
export function sketchOfExample(parts: readonly Passage[]): string {
  const own = parts.filter((part) => !taskOf(part).shared.includes(part.origin.part ?? 'text'));
  return sketchOf((own.length > 0 ? own : parts).map(({ text }) => text).join('\n'));
}

export function traceOf(examples: Examples, row: number | undefined): Trace {
  const index = bisectLeft(examples.rows, row ?? 0);
  return examples.rows[index] === row ? { near: nearOf(examples, index), sketch: examples.sketchAt(index) } : {};
}

/**
 * The row of each verdict that has not gone. It is the one with the same id, or the same texts, or between the same
 * neighbours, or else the one that is clearly the most alike.
 * @param isTaken whether a row has a verdict of its own.
 */
export function successorsOf(
  lapsed: readonly Recorded[],
  examples: Examples,
  isTaken: (row: number) => boolean,
): Map<Recorded, number> {
  if (lapsed.length === 0) return new Map();
  const { rows } = examples;
  const wanted = new Set(lapsed.flatMap(({ key, near = [] }) => [key.slice(0, KEY_DIGITS), ...near]));
  const byKey = group(
    [...rows.keys()].filter((index) => wanted.has(shortKeyAt(examples, index))),
    (index) => shortKeyAt(examples, index),
  );
  const byId = new Map(
    lapsed.some(({ id }) => id !== undefined) ? rows.map((_, index) => [examples.idAt(index), index]) : [],
  );
  byId.delete(undefined);
  const isFree = (index: number): boolean => index in rows && !isTaken(itemAt(rows, index));
  let alikeTo: ReturnType<typeof searchAmong> | undefined;

  const successorOf = ({ id, key, near, sketch }: Recorded): number | undefined => {
    if (id !== undefined && byId.size > 0) return byId.get(id);
    const relabelled = byKey
      .get(key.slice(0, KEY_DIGITS))
      ?.find((index) => examples.keyAt(index) === key && isFree(index));
    if (relabelled !== undefined || !near || sketch === undefined) return relabelled;

    const isNew = (index: number): boolean => isFree(index) && !near.includes(shortKeyAt(examples, index));
    const beside = OFFSETS.flatMap((offset, side) => {
      const places = near[side] === '' ? [offset < 0 ? -1 : rows.length] : (byKey.get(near[side] ?? '') ?? []);
      return places.length > MOST_COPIES ? [] : places.map((place) => place - offset);
    });
    const sidesAt = (index: number): number =>
      new Set(nearOf(examples, index).flatMap((other, side) => (other === near[side] ? side < 2 : []))).size;
    const between = beside.find((index) => isNew(index) && sidesAt(index) === 2);
    const hasClosed = beside.some(
      (index) => shortKeyAt(examples, index - 1) === near[1] && shortKeyAt(examples, index) === near[2],
    );
    if (between !== undefined || hasClosed) return between;

    alikeTo ??= searchAmong(
      rows.length,
      (index) => examples.sketchAt(index),
      lapsed.flatMap((record) => record.sketch ?? []),
    );
    const [best, next] = sort(
      [...new Set([...beside, ...alikeTo(sketch)])].filter(isNew).map((index) => ({
        index,
        margin: likenessOf(sketch, examples.sketchAt(index)) - (sidesAt(index) > 0 ? ALIKE.beside : ALIKE.alone),
      })),
      ({ margin }) => -margin,
    );
    return best && best.margin >= 0 && best.margin - (next?.margin ?? -Infinity) >= ALIKE.lead ? best.index : undefined;
  };
  return new Map(
    lapsed.flatMap((record) => {
      const index = successorOf(record);
      return index === undefined ? [] : [[record, itemAt(rows, index)]];
    }),
  );
}

/** Empty beyond the ends of the file. */
function shortKeyAt(examples: Examples, index: number): string {
  return index in examples.rows ? examples.keyAt(index).slice(0, KEY_DIGITS) : '';
}

function nearOf(examples: Examples, index: number): string[] {
  return OFFSETS.map((offset) => shortKeyAt(examples, index + offset));
}

/** A label in a field of its own: one class, a list of them, or a list of annotations. */
import { group } from 'd3-array';
import { classesOfSet } from '../../core/classes';
import type { RowValues, Value } from '../rows/row';
import { type Annotation, type Control, inTypeOf, isFilled, whole } from './annotation';
import { type Change, Literal } from './change';

const LAST_INDEX = /\[\d+\]$/;
const LIST_OF_VOTES = /(annotations|votes|judge?ments|ratings|responses)\[\]\.[^[]*(\[\])?$/i;

/**
 * @param rows the first of the table.
 * @param annotator the field that names one, which may stand in the same list.
 */
export function fieldControl(name: string, rows: readonly RowValues[], annotator?: string): Control {
  const field = name.replace(/\[\]$/, '');
  const isOwn = (value: Value): boolean =>
    value.field === field || value.field === `${field}[]` || value.path === field;
  const seen = rows.flatMap((row) => row.all.filter(isOwn));
  const form = formOf(rows.map((row) => row.all.filter(isOwn)));
  const shape: Shape = { form, model: seen.find(isFilled), names: new Set(seen.map(({ spelling }) => spelling)) };
  const list = field.slice(0, field.lastIndexOf('[].') + 3);
  const holdsVotes = field.includes('[].') && (LIST_OF_VOTES.test(field) || annotator?.startsWith(list) === true);
  return {
    name,
    fields: [field, `${field}[]`],
    annotationsIn(row, text) {
      const path = beside(text, field);
      const values = row.all.filter((value) => (path === field ? isOwn(value) : placeOf(value) === path));
      if (!path.includes('[]')) return annotationsAt(path, values, shape);
      const annotations = [...group(values, placeOf)].flatMap(([place, own]) =>
        annotationsAt(place, own, shape).map((annotation) => ({
          ...annotation,
          annotator: annotator && row.at(beside(place, annotator))?.spelling,
        })),
      );
      return holdsVotes ? annotations : annotations.slice(0, 1);
    },
  };
}

/** Beside `rows[2].text`, the field `rows[].label` is `rows[2].label`. */
export function beside(path: string, field: string): string {
  const list = field.slice(0, field.lastIndexOf('[].') + 1);
  if (list === '' || !path.replace(/\[\d+\]/g, '[]').startsWith(list)) return field;
  const indices = Array.from(path.match(/\[\d+\]/g) ?? []);
  return field.replaceAll('[]', () => indices.shift() ?? '[]');
}

/** Whether a list names each class once at most, unlike the tags of a text's words. */
export function holdsSets(field: string, rows: readonly RowValues[]): boolean {
  return formOf(rows.map((row) => row.all.filter((value) => value.field === field))) !== 'votes';
}

interface Shape {
  /** What a list is: the classes that apply, a 0 or a 1 for each class, or one class from each voter. */
  readonly form: 'set' | 'flags' | 'votes';
  /** A value that shows the field's type. */
  readonly model: Value | undefined;
  readonly names: ReadonlySet<string>;
}

function formOf(rows: readonly (readonly Value[])[]): Shape['form'] {
  const lists = rows
    .flatMap((values) => [...group(values, placeOf).values()])
    .map((values) => values.map(({ spelling }) => spelling));
  if (lists.every((list) => new Set(list).size === list.length)) return 'set';
  const isFlags = (list: readonly string[]): boolean =>
    list.length === lists[0]?.length && list.every((flag) => /^[01](\.0)?$/.test(flag));
  return lists.every(isFlags) ? 'flags' : 'votes';
}

function placeOf({ path }: Value): string {
  return path.replace(LAST_INDEX, '');
}

function annotationsAt(path: string, values: readonly Value[], shape: Shape): Annotation[] {
  const [first] = values;
  const model = first && (isFilled(first) || first.classes) ? first : shape.model;
  if (model && LAST_INDEX.test(model.path)) {
    if (shape.form === 'votes') return values.map((value) => single(value.path, value, value));
    return [shape.form === 'flags' ? flags(path, values) : listed(path, values, model, shape)];
  }
  return [(model && listedInCell(path, first, model, shape)) ?? single(path, first, model)];
}

function single(path: string, value: Value | undefined, model: Value | undefined): Annotation {
  return {
    classes: value && isFilled(value) ? [value.spelling] : [],
    number: value?.number,
    changesFor(label) {
      const to = model ? inTypeOf(model, label) : label;
      return to === undefined ? undefined : [{ path, to }];
    },
  };
}

/** The classes of a new label. Those that the row has already keep their order. */
export function inOrderOf(present: readonly string[], label: string, known: Iterable<string> = []): string[] {
  const wanted = classesOfSet(label, new Set([...present, ...known]));
  return [...new Set([...present.filter((name) => wanted.includes(name)), ...wanted])];
}

function listed(path: string, values: readonly Value[], model: Value, { names }: Shape): Annotation {
  const classes = values.filter(isFilled).map(({ spelling }) => spelling);
  return {
    classes,
    number: values.length === 1 ? values[0]?.number : undefined,
    changesFor(label) {
      const to = whole(inOrderOf(classes, label, names).map((name) => inTypeOf(model, name)));
      return to && [{ path, to }];
    },
  };
}

/** Its classes are the positions of its ones. */
function flags(path: string, values: readonly Value[]): Annotation {
  return {
    classes: values.flatMap(({ spelling }, position) => (Number(spelling) === 1 ? String(position) : [])),
    changesFor(label) {
      const wanted = classesOfSet(label);
      const to = values.map(
        ({ spelling }, position) =>
          new Literal(spelling.replace(/^[01]/, wanted.includes(String(position)) ? '1' : '0')),
      );
      return wanted.every((name) => values[Number(name)]) ? [{ path, to }] : undefined;
    },
  };
}

const ITEM = /'([^']*)'|"([^"]*)"|(-?[\d.]+)/g;

/** As JSON, Python or NumPy write a list into a cell. Undefined if the column has none. */
function listedInCell(path: string, value: Value | undefined, model: Value, { names }: Shape): Annotation | undefined {
  if (!model.spelling.startsWith('[') || !/^\[[\s,]*\]$/.test(model.spelling.replace(ITEM, ''))) return undefined;
  const itemsIn = (cell: string): string[] =>
    Array.from(cell.matchAll(ITEM), ([, single, double, number]) => single ?? double ?? number ?? '');
  const classes = value && isFilled(value) ? itemsIn(value.spelling) : [];
  const changesFor = (label: string): Change[] => {
    const example = [model.spelling, ...names].find((cell) => itemsIn(cell).length > 0) ?? "['']";
    const quote = /['"]/.exec(example)?.[0] ?? '';
    const items = inOrderOf(classes, label, [...names].flatMap(itemsIn)).map((name) =>
      quote && name.includes(quote) ? JSON.stringify(name) : quote + name + quote,
    );
    return [{ path, to: `[${items.join(', ')}]` }];
  };
  return { classes, changesFor };
}

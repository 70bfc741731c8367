/** Finds the rows in the outline of a JSON file. */
import { group, sum } from 'd3-array';
import type { ReadingOptions } from '../../core/options';
import { isRoleField } from '../fields/chat';
import { isAboutName, isLabelName, isSureTextName, isTextName, keyIn, plainName } from '../fields/names';
import { isProse, isSentence } from '../fields/prose';
import { isString, mayBeText, type Sampled } from '../fields/sample';
import { layoutOf } from '../layouts';
import { MOST_MEMBERS, type Part, valuesWithin } from './outline';

/** Each member of `main` is a row, or with `columns` one cell of a row. */
export interface Table {
  /** Undefined if the file is nothing but this table. */
  readonly name: string | undefined;
  readonly main: Part;
  /** The other containers that have a member for each row. Undefined if the members of `main` are whole rows. */
  readonly columns?: readonly Part[];
  /** The names of the cells, where each row is a list of them. */
  readonly header?: readonly string[];
  readonly isAside?: boolean;
}

/** In the order of the file. `example` if the whole file is one row. */
export function tablesIn(root: Part, { field: named = [] }: ReadingOptions): Table[] | 'example' {
  if (root.kind === 'list') return [{ name: undefined, main: root }];
  const fields = valuesWithin(root).map(({ field }) => plainName(field));
  const isReached = (name: string): boolean => fields.some((field) => field.startsWith(plainName(name)));
  const isNamedValue = (name: string): boolean => !name.includes('[') && fields.includes(plainName(name));
  const namesMessageKey = (name: string): boolean =>
    !isReached(name) && fields.some((field) => field.endsWith(`[].${plainName(name)}`));
  if (named.some(isNamedValue) || (isExample(root) && !named.some(namesMessageKey))) return 'example';

  const tables = tablesWithin(root, named);
  const isNamed = ({ name }: Table): boolean => name !== undefined && named.some((field) => leadsTo(name, field));
  const isSure = (table: Table): boolean => isNamed(table) || holdsExamples(table);
  const hasSure = tables.some(isSure);
  if (!hasSure && (root.members.some(holdsOwnText) || hasLabelledText(root))) return 'example';
  const listed = tables.filter((table) => isSure(table) || !describes(table.main));
  const isWholeFile = ({ main, columns, header }: Table): boolean =>
    listed.length === 1 && columns !== undefined && !header && root.members.includes(main);
  return listed.map((table) => ({
    ...table,
    name: isWholeFile(table) ? undefined : table.name,
    isAside: hasSure && !isSure(table),
  }));
}

/** Whether the value of the `field` option is the path of a table, or leads through it. */
export function leadsTo(table: string, field: string): boolean {
  return field === table || field.startsWith(`${table}[]`) || field.startsWith(`${table}.`);
}

function tablesWithin(object: Part, named: readonly string[]): Table[] {
  if (object.container.length > MOST_MEMBERS) return [keyedRows(object)];
  const joined = splitIn(object, named) ?? columnsIn(object, named);
  if (joined.length === 0 && hasKeyedRows(object)) return [keyedRows(object)];
  const taken = new Set(joined.flatMap(({ columns = [] }) => columns));
  return object.members.flatMap((member): Table[] => {
    const own = joined.filter(({ main }) => main === member);
    if (own.length > 0 || taken.has(member) || member.kind === 'value') return own;
    if (member.key === 'columns' && joined[0]?.header) return [];
    return member.kind === 'list' ? [{ name: member.path, main: member }] : tablesWithin(member, named);
  });
}

function keyedRows(object: Part): Table {
  return { name: object.path || undefined, main: object };
}

/** What pandas calls "split": `columns`, `index`, and in `data` a list of cells for each row. */
function splitIn({ members }: Part, named: readonly string[]): Table[] | undefined {
  const [names, index, main] = ['columns', 'index', 'data'].map((name) =>
    members.find(({ key, kind }) => key === name && kind === 'list'),
  );
  if (!names || !main || !valuesWithin(main).every(({ field }) => field.startsWith('[][]'))) return undefined;
  const spelled = valuesWithin(names).flatMap(({ field, spelling }) => (field === '[]' ? spelling : []));
  // A column can be chosen by its number too.
  const header = spelled.map((name, at) => (named.includes(String(at)) ? String(at) : name));
  return [{ name: main.path, main, header, columns: index?.container.length === main.container.length ? [index] : [] }];
}

const SPLIT_OR_CLASS = /^(train(ing)?|test|dev|val(id(ation)?)?|eval|pos(itive)?|neg(ative)?|neutral)$/i;

/** Lists of one length, or what pandas calls "columns": objects that have the same keys. */
function columnsIn(object: Part, named: readonly string[]): Table[] {
  const isApart = (part: Part): boolean =>
    part.kind === 'value' ||
    (SPLIT_OR_CLASS.test(part.key) && valuesWithin(part).some(mayBeText)) ||
    (part.kind === 'object' && part.members.some(({ key }) => isTextName(key) || isLabelName(key)));
  const shapeOf = ({ kind, container, members }: Part): string =>
    JSON.stringify([kind, container.length, members.map(({ key }) => key)]);
  const groups = [
    ...group(
      object.members.filter((part) => !isApart(part)),
      shapeOf,
    ).values(),
  ];
  const tables = groups.flatMap((parts) => {
    const texts = parts.filter((part) => isTextColumn(part, parts));
    const main = texts.find(({ key }) => isTextName(key)) ?? texts[0];
    const isChosenList = texts.length > 1 && texts.length === parts.length && named.includes(`${main?.path ?? ''}[]`);
    return main && parts.length > 1 && !isChosenList ? { main, columns: parts.filter((part) => part !== main) } : [];
  });
  return tables.map((table) => ({ ...table, name: (tables.length === 1 && object.path) || table.main.path }));
}

function isTextColumn(part: Part, parts: readonly Part[]): boolean {
  const values = valuesWithin(part);
  const isLabelled = parts.some(({ key }) => isLabelName(key) || /labels?$/i.test(key));
  const isNamed = isTextName(part.key.replace(/s$/, ''));
  const isText = ({ type, spelling }: Sampled): boolean =>
    type === 'string' && (isSentence(spelling) || (isNamed && (part.kind === 'list' || isProse(spelling))));
  if (!values.some(isText) || (isAboutName(part.key) && !isLabelled)) return false;
  if (part.kind === 'list') return !values.some(({ field }) => field.startsWith('[].'));
  const isNumber = ({ key }: Part): boolean => /^\d+$/.test(key);
  return part.members.every(isNumber) || (!isNumber(part) && (isNamed || isLabelled));
}

/** An object that has a row, or a text, under each id. */
function hasKeyedRows({ members }: Part): boolean {
  const hasIds = members.every(({ key }) => /\d/.test(key) && !isTextName(key));
  if (members.every(({ kind }) => kind === 'value')) return hasIds && members.some(holdsOwnText);
  const isRow = (member: Part): boolean =>
    isExample(member) || (holdsOwnText(member) && member.members[0]?.key === members[0]?.members[0]?.key);
  const areObjects = members.every(({ kind }) => kind === 'object');
  return areObjects && (hasIds || members.length > 1) && 2 * sum(members, (member) => +isRow(member)) > members.length;
}

/** Whether an object is surely one row, whatever lists it has. */
function isExample(object: Part): boolean {
  const fields = valuesWithin(object).map(({ field }) => field);
  const isChat = (field: string): boolean =>
    isRoleField(field) && /^(messages|conversations?|contents|chat|dialog(ue)?|turns)\[\]/i.test(field);
  const isText = ({ kind, key, values }: Part): boolean =>
    kind === 'value' && isSureTextName(key) && values.some(mayBeText);
  if (layoutOf(fields) || fields.some(isChat) || object.members.some(isText)) return true;
  const hasLabelledRows = fields.some((field) => field.includes('[].') && isLabelName(keyIn(field)));
  return (
    !hasLabelledRows &&
    hasLabelledText(object) &&
    object.members.some((member) => member.kind === 'value' && holdsOwnText(member))
  );
}

function hasLabelledText({ members }: Part): boolean {
  const scalars = members.filter(({ kind }) => kind === 'value');
  return scalars.some(({ key }) => isLabelName(key)) && scalars.some(({ values }) => values.some(mayBeText));
}

/** Outside any list or column, and not as a description of the file. */
function holdsOwnText(part: Part): boolean {
  if (part.kind === 'list' || isAboutName(part.key)) return false;
  if (part.kind === 'value') return part.values.some((value) => mayBeText(value) && isProse(value.spelling));
  return part.members.some((member) => !/^\d+$/.test(member.key) && holdsOwnText(member));
}

function holdsExamples({ main, columns }: Table): boolean {
  const values = valuesWithin(main);
  const isUsual = (value: Sampled): boolean => isString(value) && isTextName(value.field.replace(/^.*\./, ''));
  if (columns || values.some(isUsual) || isTextName(main.key.replace(/s$/, ''))) return values.some(isString);
  return !describes(main) && values.some(mayBeText);
}

function describes({ path }: Part): boolean {
  return path.split('.').some(isAboutName);
}

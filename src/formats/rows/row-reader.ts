import { type Attempt, type Failure, isFailure, itemAt } from '../../core/failure';
import type { ReadingOptions } from '../../core/options';
import type { Entry, Origin } from '../../core/passage';
import type { Pair } from '../../core/query';
import { labelMapper } from '../../core/scoring/labels';
import type { MappedText } from '../../core/source-map';
import { listed } from '../../core/wording/phrases';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { unmarked } from './attack-marks';
import { fieldsWithin, isRoleAmong, roleAt } from './chat';
import type { Fields, FieldSample } from './fields';
import type { Value } from './row';

/** Takes the passages out of the rows of one table. Every row gives at least one entry. */
export class RowReader {
  /** The text fields that no row has had so far. */
  readonly unseen: Set<string>;
  private readonly within: ReadonlyMap<string, readonly string[]>;
  private readonly meaningOf: (label: string) => string;

  constructor(
    readonly fields: Fields,
    private readonly options: ReadingOptions,
    private readonly hasMarks: boolean,
  ) {
    this.unseen = new Set(fields.text);
    this.within = new Map([...fields.text, fields.pair ?? []].flat().map((field) => [field, fieldsWithin(field)]));
    this.meaningOf = labelMapper(options.labelMap);
  }

  absentFrom(sample: FieldSample): string[] {
    const isThere = (field: string): boolean => sample.has(field.replace(/\[\d+\]/g, '[]'));
    return [...this.within].filter(([, fields]) => !fields.some(isThere)).map(([field]) => field);
  }

  *entriesOf(row: readonly Value[], place: Origin): Generator<Entry> {
    const { fields } = this;
    if (fields.text.length === 0) yield { origin: place, reason: 'no text field was found in the first rows' };
    const [id, written] = [fields.id, fields.label].map(
      (field) => this.valuesOf(row, field).find(({ type }) => type !== 'null')?.spelling,
    );
    const label = written === undefined ? undefined : this.meaningOf(written);
    for (const field of fields.text) {
      const pair = this.pairOf(row, field);
      const found = this.textsOf(row, field);
      if (isFailure(found)) yield { origin: { ...place, field, id, label: written }, reason: found.reason };
      for (const { value, role } of isFailure(found) ? [] : found) {
        const { path, cell } = value;
        const origin = { ...place, ...(cell && { cell }), field: path, ...(role && { role }), id, label: written };
        const fault = faultOf(value, field) ?? (pair && isFailure(pair) ? pair : undefined);
        if (fault) yield { origin, reason: fault.reason };
        else yield* this.passagesOf(value.decode(), { origin, label, pair: pair as Pair | undefined });
      }
    }
  }

  private valuesOf(row: readonly Value[], field: string | undefined): Value[] {
    const names = this.within.get(field ?? '') ?? [field];
    return row.filter((value) => names.includes(value.field) || names.includes(value.path));
  }

  /** Of a chat, the messages of the chosen roles. One without content, such as a call of a tool, has nothing to check. */
  private textsOf(row: readonly Value[], field: string): Attempt<{ value: Value; role: string | undefined }[]> {
    const values = this.valuesOf(row, field);
    if (values.length > 0) this.unseen.delete(field);
    let spellings: ReadonlyMap<string, string> | undefined;
    const spellingAt = (path: string): string | undefined =>
      (spellings ??= new Map(row.map((value) => [value.path, value.spelling]))).get(path);
    const { roles = [] } = this.options;
    const chosen = values
      .map((value) => ({ value, role: roleAt(value.path, spellingAt) }))
      .filter(({ value, role }) => role === undefined || !isEmpty(value))
      .filter(({ role }) => role === undefined || roles.length === 0 || isRoleAmong(role, roles));
    if (chosen.length > 0) return chosen;
    return {
      reason: `the row has no text in "${field}"${values.length > 0 && roles.length > 0 ? ` by ${listed(roles)}` : ''}`,
    };
  }

  private pairOf(row: readonly Value[], field: string): Attempt<Pair> | undefined {
    const { text, pair } = this.fields;
    const isFirst = field === pair;
    const other = isFirst ? text.find((name) => name !== pair) : pair;
    if (other === undefined) return undefined;
    const [value] = this.valuesOf(row, other);
    const fault = value ? faultOf(value, other) : { reason: `the row has no text in "${other}"` };
    return fault ? { reason: `its pair is incomplete, as ${fault.reason}` } : { text: value?.spelling ?? '', isFirst };
  }

  private passagesOf(cell: MappedText, rest: { origin: Origin; label?: string; pair?: Pair }): Entry[] {
    if (!this.hasMarks) return [{ text: cell.text, map: cell.map, ...rest }];
    const sides = unmarked(cell);
    if (sides.some(({ text }) => text.trim() === '')) return [{ origin: rest.origin, reason: 'it holds only marks' }];
    return sides.map(({ text, map }, index) => {
      const pair = sides.length > 1 ? { text: itemAt(sides, 1 - index).text, isFirst: index === 1 } : rest.pair;
      return { text, map, ...rest, pair };
    });
  }
}

function isEmpty({ type, spelling }: Value): boolean {
  return type === 'null' || spelling.trim() === '';
}

function faultOf({ type, spelling }: Value, field: string): Failure | undefined {
  if (spelling.trim() === '') return { reason: `"${field}" is empty` };
  if (spelling.length > MOST_ROW_CHARACTERS) return TOO_LONG;
  return type === 'string'
    ? undefined
    : { reason: `"${field}" holds ${type === 'null' ? spelling : `a ${type}`}, not text` };
}

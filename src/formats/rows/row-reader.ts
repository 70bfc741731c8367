import { type Attempt, type Failure, isFailure, itemAt } from '../../core/failure';
import { merged } from '../../core/merged';
import type { Entry, Origin, Passage } from '../../core/passage';
import type { Pair } from '../../core/query';
import { labelMapper } from '../../core/scoring/labels';
import type { MappedText } from '../../core/source-map';
import { listed } from '../../core/wording/phrases';
import { fieldsWithin, isRoleAmong, roleOf, saidIn, systemRoleOf } from '../fields/chat';
import type { Fields } from '../fields/choice';
import { isSureTextName, keyIn } from '../fields/names';
import { isProse, isSentence } from '../fields/prose';
import { type FieldSample, isString } from '../fields/sample';
import type { ReadingContext } from '../format';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { annotationsOf } from './annotations';
import { isAttackLog, unmarked } from './attack-marks';
import { RowValues, type Value } from './row';

/** Keys that differ from row to row would make the report as long as the file. */
const MOST_LEFT_OUT = 50;

/** Takes the passages out of the rows of one table. Every row gives at least one entry. */
export class RowReader {
  /** The text fields that no row has had so far. */
  readonly unseen: Set<string>;
  private readonly within: ReadonlyMap<string, readonly string[]>;
  private readonly meaningOf: ReturnType<typeof labelMapper>;
  private readonly hasMarks: boolean;
  /** Whether the text was guessed for want of a field with a usual name, which later rows may yet have. */
  private readonly awaitsText: boolean;
  private readonly leftOut = new Set<string>();

  constructor(
    readonly fields: Fields,
    private readonly sample: FieldSample,
    private readonly context: Pick<ReadingContext, 'options' | 'onLeftOut'>,
  ) {
    this.unseen = new Set(fields.text);
    this.within = new Map([...fields.text, fields.pair ?? []].flat().map((field) => [field, fieldsWithin(field)]));
    this.meaningOf = labelMapper(context.options.labelMap);
    this.hasMarks = isAttackLog(sample.keys());
    this.awaitsText = fields.isTextGuessed && !fields.text.map(keyIn).some(isSureTextName);
  }

  /** The text fields, and that of the pair, which the sample lacks. */
  get absent(): string[] {
    const isThere = (field: string): boolean => this.sample.has(field.replace(/\[\d+\]/g, '[]'));
    return [...this.within].filter(([, fields]) => !fields.some(isThere)).map(([field]) => field);
  }

  *entriesOf(values: readonly Value[], place: Origin): Generator<Entry> {
    const { fields, context } = this;
    const row = new RowValues(values);
    if (fields.text.length === 0) yield { origin: place, reason: 'no text field was found in the first rows' };
    const taken = new Set<Value>();
    for (const field of this.textFieldsOf(row, place)) {
      const pair = this.pairOf(row, field);
      const found = this.textsOf(row, field, taken);
      const originOf = (path: string): Origin =>
        merged(place, { field: path, ...annotationsOf(row, path, fields, context.options) });
      if (isFailure(found)) yield { origin: originOf(field), reason: found.reason };
      for (const { value, role } of isFailure(found) ? [] : found) {
        const origin = Object.assign(originOf(value.path), value.cell && { cell: value.cell }, role && { role });
        const fault = faultOf(value, field) ?? (pair && isFailure(pair) ? pair : undefined);
        if (fault) yield { origin, reason: fault.reason };
        else yield* this.passagesOf(value.decode(), { origin, ...this.meaningOf(origin), pair: pair as Pair });
      }
    }
    for (const value of values) if (!taken.has(value)) this.leaveOut(value, place);
  }

  private textFieldsOf(row: RowValues, { table }: Origin): readonly string[] {
    const { text } = this.fields;
    if (this.awaitsText) {
      const isLate = (value: Value): boolean =>
        isString(value) && isSureTextName(value.field) && !this.sample.get(value.field)?.some(isString);
      return [...text, ...row.all.filter(isLate).map(({ field }) => field)];
    }
    // The options may name the fields of several tables, of which each has its own.
    const isOwn = (field: string): boolean => !this.unseen.has(field) || this.valuesOf(row, field).length > 0;
    return table !== undefined && text.some(isOwn) ? text.filter(isOwn) : text;
  }

  private isChosen(field: string): boolean {
    return this.fields.text.some((text) => this.within.get(text)?.includes(field));
  }

  private valuesOf(row: RowValues, field: string): Value[] {
    const names = this.within.get(field) ?? [field];
    return row.all.filter((value) => names.includes(value.field) || names.includes(value.path));
  }

  /** Of a chat, what the chosen roles said. A message without content has nothing to check. */
  private textsOf(
    row: RowValues,
    field: string,
    taken: Set<Value>,
  ): Attempt<{ value: Value; role: string | undefined }[]> {
    const [own, said] = [new Set(this.valuesOf(row, field)), new Set(saidIn(row, field))];
    const isFree = (value: Value): boolean => !taken.has(value) && !this.isChosen(value.field);
    const values = row.all.filter((value) => own.has(value) || (said.has(value) && isFree(value)));
    if (values.length > 0) this.unseen.delete(field);
    const { roles = [] } = this.context.options;
    const chosen = values
      .map((value) => ({ value, role: roleOf(value, row) ?? (own.has(value) ? undefined : systemRoleOf(value)) }))
      .filter(({ value, role }) => role === undefined || !isEmpty(value))
      .filter(({ role }) => role === undefined || roles.length === 0 || isRoleAmong(role, roles));
    for (const { value } of chosen) taken.add(value);
    if (chosen.length > 0) return chosen;
    return {
      reason: `the row has no text in "${field}"${values.length > 0 && roles.length > 0 ? ` by ${listed(roles)}` : ''}`,
    };
  }

  private pairOf(row: RowValues, field: string): Attempt<Pair> | undefined {
    const { text, pair } = this.fields;
    const isFirst = field === pair;
    const other = isFirst ? text.find((name) => name !== pair) : pair;
    if (other === undefined) return undefined;
    const [value] = this.valuesOf(row, other);
    const fault = value ? faultOf(value, other) : { reason: `the row has no text in "${other}"` };
    return fault ? { reason: `its pair is incomplete, as ${fault.reason}` } : { text: value?.spelling ?? '', isFirst };
  }

  private passagesOf(cell: MappedText, rest: Omit<Passage, keyof MappedText>): Entry[] {
    if (!this.hasMarks) return [{ text: cell.text, map: cell.map, ...rest }];
    const sides = unmarked(cell);
    if (sides.some(({ text }) => text.trim() === '')) return [{ origin: rest.origin, reason: 'it holds only marks' }];
    return sides.map(({ text, map }, index) => {
      const pair = sides.length > 1 ? { text: itemAt(sides, 1 - index).text, isFirst: index === 1 } : rest.pair;
      return { text, map, ...rest, pair };
    });
  }

  private leaveOut({ field, type, spelling }: Value, { table }: Origin): void {
    const { leftOut, fields, context } = this;
    if (type !== 'string' || leftOut.has(field) || leftOut.size > MOST_LEFT_OUT || !isProse(spelling)) return;
    if ([fields.id, fields.label, fields.annotator].includes(field) && !isSentence(spelling)) return;
    leftOut.add(field);
    const byRole = context.options.roles?.length && this.isChosen(field);
    const what = leftOut.size > MOST_LEFT_OUT ? 'further fields' : `the field "${field}"`;
    context.onLeftOut(`${what}${table === undefined ? '' : ` of "${table}"`}${byRole ? ', from other roles' : ''}`);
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

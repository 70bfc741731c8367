import { hash } from 'node:crypto';
import { type Attempt, type Failure, isFailure, itemAt } from '../../core/failure';
import { merged } from '../../core/merged';
import type { Entry, Origin, Passage } from '../../core/passage';
import type { Pair } from '../../core/query';
import type { MappedText } from '../../core/source-map';
import type { Slot } from '../../core/tasks/task';
import { listed } from '../../core/wording/phrases';
import { fieldsWithin, isRoleAmong, partOfMessage, roleOf, saidIn, systemRoleOf } from '../fields/chat';
import type { Fields } from '../fields/choice';
import { conversationsIn } from '../fields/conversations';
import { isSureTextName, keyIn } from '../fields/names';
import { isProse, isSentence } from '../fields/prose';
import { type FieldSample, isString } from '../fields/sample';
import { isSampled, optionalSlotFor, stemOf } from '../fields/slots';
import type { ReadingContext } from '../format';
import { LabelReader } from '../labels/label-reader';
import { revisionOf } from '../labels/revision';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { isAttackLog, unmarked } from './attack-marks';
import { unescapedIfJson } from './escaped-json';
import { RowValues, type Value } from './row';
import { isAnnotation, unreadAmong } from './unread';

/** Keys that differ from row to row would make the report as long as the file. */
const MOST_LEFT_OUT = 50;

const PLAIN_TEXT: Slot = { role: 'text' };

/** A value that is to be checked, and its author if it is of a chat. */
interface Said {
  readonly value: Value;
  readonly role: string | undefined;
}

/** Takes the example out of each row of one table. */
export class RowReader {
  /** The text fields that no row has had so far. */
  readonly unseen: Set<string>;
  private readonly within: Map<string, readonly string[]>;
  private readonly slots: Map<string, Slot>;
  private readonly labels: LabelReader;
  private readonly unreadIn: ReturnType<typeof unreadAmong>;
  private readonly hasMarks: boolean;
  /** Whether the text was guessed for want of a field with a usual name, which later rows may yet have. */
  private readonly awaitsText: boolean;
  private readonly leftOut = new Set<string>();

  constructor(
    readonly fields: Fields,
    private readonly sample: FieldSample,
    private readonly context: Pick<ReadingContext, 'options' | 'onLeftOut' | 'onLabel' | 'wantsUnread' | 'wantsTurns'>,
  ) {
    this.slots = new Map(fields.slots);
    this.unseen = new Set(fields.text.filter((field) => !this.mayBeAbsent(field)));
    this.within = new Map([...fields.text, fields.pair ?? []].flat().map((field) => [field, fieldsWithin(field)]));
    this.labels = new LabelReader(fields, sample, context.options);
    this.unreadIn = unreadAmong(fields, sample);
    this.hasMarks = isAttackLog(sample.keys());
    this.awaitsText = fields.isTextGuessed && !fields.text.map(keyIn).some(isSureTextName);
  }

  /** The text fields, and that of the pair, which the sample lacks. */
  get absent(): string[] {
    return [...this.within.keys()].filter((field) => !this.mayBeAbsent(field) && !isSampled(field, this.sample));
  }

  /** The parts of a row's example, in their order. There is at least one, if only to say why there is no text. */
  exampleIn(values: readonly Value[], place: Origin): Entry[] {
    const { fields, context } = this;
    const row = new RowValues(values);
    const taken = new Set<Value>();
    const textFields = this.textFieldsOf(row, place);
    const entries = textFields.flatMap((field) => this.entriesIn(row, field, place, taken));
    if (entries.length === 0) {
      const [field = '', { roles = [] }] = [textFields[0], context.options];
      const lack = `the row has no text in "${field}"${roles.length > 0 ? ` by ${listed(roles)}` : ''}`;
      entries.push(
        fields.text.length === 0
          ? { origin: place, reason: 'no text field was found in the first rows' }
          : { origin: this.originOf(row, field, place), reason: lack },
      );
    }
    context.onLabel?.(place.row ?? 0, (label, text = '') =>
      revisionOf(this.labels.changesFor(row, text, label), values),
    );
    const others = values.filter((value) => !taken.has(value));
    for (const value of others) this.leaveOut(value, place);
    const unread = context.wantsUnread ? this.unreadIn(others) : undefined;
    if (unread !== undefined) for (const entry of entries) Object.assign(entry, { unread });
    const first = context.wantsTurns && fields.task.isTrainedOnAnswers && entries.find((entry) => !isFailure(entry));
    if (first) Object.assign(first, { conversations: conversationsIn(row, this.slots) });
    if (entries.length > 1) {
      const texts = entries.map((entry) => (isFailure(entry) ? null : entry.text));
      const example = { key: hash('sha256', JSON.stringify([texts])).slice(0, 32), parts: entries.length };
      for (const entry of entries) Object.assign(entry, { example });
    }
    return entries;
  }

  private mayBeAbsent(field: string): boolean {
    return this.fields.isTextGuessed && this.slots.get(field)?.isOptional === true;
  }

  private originOf(row: RowValues, path: string, place: Origin): Origin {
    return merged(place, { field: path, ...this.labels.factsIn(row, path) });
  }

  private entriesIn(row: RowValues, field: string, place: Origin, taken: Set<Value>): Entry[] {
    const slot = this.slots.get(field) ?? PLAIN_TEXT;
    const pair = this.pairOf(row, field);
    const found = this.textsOf(row, field, pair ? PLAIN_TEXT : slot, taken);
    if (isFailure(found)) return [{ origin: this.originOf(row, field, place), reason: found.reason }];
    return found.flatMap(({ value, role }) => {
      const part = role === undefined || slot.role === 'text' ? slot.role : partOfMessage(role, value, row, slot.role);
      const origin = Object.assign(
        this.originOf(row, value.path, place),
        value.cell && { cell: value.cell },
        role && { role },
        part !== 'text' && { part },
      );
      const fault = faultOf(value, field) ?? (pair && isFailure(pair) ? pair : undefined);
      if (fault) return { origin, reason: fault.reason };
      const text = part === 'tool' || part === 'system' ? unescapedIfJson(value.decode()) : value.decode();
      return this.passagesOf(text, {
        origin,
        task: this.fields.task.name,
        ...this.labels.meaningOf(origin, row),
        pair: pair as Pair,
      });
    });
  }

  private textFieldsOf(row: RowValues, { table }: Origin): readonly string[] {
    const { text, task, isTextGuessed } = this.fields;
    if (isTextGuessed) {
      const late = row.all.filter((value) => isString(value) && !this.sample.get(value.field)?.some(isString));
      const wanted = [...new Set(late.map(({ field }) => stemOf(field)))].filter((field) => {
        if (text.some((known) => stemOf(known) === field)) return false;
        const slot = field.includes('.') || this.fields.pair !== undefined ? undefined : optionalSlotFor(field, task);
        if (slot) this.slots.set(field, slot);
        return slot !== undefined || (this.awaitsText && isSureTextName(field));
      });
      return wanted.length > 0 ? [...text, ...wanted] : text;
    }
    // The options may name the fields of several tables, of which each has its own.
    const isOwn = (field: string): boolean => !this.unseen.has(field) || this.valuesOf(row, field).length > 0;
    return table !== undefined && text.some(isOwn) ? text.filter(isOwn) : text;
  }

  private isChosen(field: string): boolean {
    return this.fields.text.some((text) => this.within.get(text)?.includes(field));
  }

  /** The definitions of tools have their prose at any depth. */
  private valuesOf(row: RowValues, field: string): Value[] {
    const names = this.within.get(field) ?? fieldsWithin(field);
    const isDeep = this.slots.get(field)?.role === 'system';
    return row.all.filter(
      (value) =>
        names.includes(value.field) ||
        names.includes(value.path) ||
        (isDeep && stemOf(value.field) === field && isString(value) && isProse(value.spelling)),
    );
  }

  /** Of a chat, what the chosen roles said. A message without content has nothing to check. */
  private textsOf(row: RowValues, field: string, slot: Slot, taken: Set<Value>): Attempt<Said[]> {
    const [own, said] = [new Set(this.valuesOf(row, field)), new Set(saidIn(row, field))];
    const isFree = (value: Value): boolean => !taken.has(value) && !this.isChosen(value.field);
    const values = row.all.filter((value) => own.has(value) || (said.has(value) && isFree(value)));
    if (values.length > 0) this.unseen.delete(field);
    const authorOf = (value: Value): string | undefined =>
      slot.role === 'system' ? 'system' : (roleOf(value, row) ?? (own.has(value) ? undefined : systemRoleOf(value)));
    const mayBeEmpty = slot.isOptional === true || (slot !== PLAIN_TEXT && values.some((value) => !isEmpty(value)));
    const present = values
      .map((value) => ({ value, role: authorOf(value) }))
      .filter(({ value, role }) => !isEmpty(value) || (role === undefined && !mayBeEmpty));
    if (present.length === 0 && !slot.isOptional) return { reason: `the row has no text in "${field}"` };

    const { roles = [] } = this.context.options;
    // An answer or a choice may well be a number, in which there is nothing to check.
    const isAmount = ({ type }: Value): boolean => slot.role !== 'text' && (type === 'number' || type === 'boolean');
    const chosen = present.filter(
      ({ value, role }) => !isAmount(value) && (role === undefined || roles.length === 0 || isRoleAmong(role, roles)),
    );
    for (const { value } of chosen) taken.add(value);
    return chosen;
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
    if (isAnnotation(field, fields) && !isSentence(spelling)) return;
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

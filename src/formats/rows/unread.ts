/** What a row holds besides its texts and its label. Two rows are one example only if they agree in that too. */
import type { Fields } from '../fields/choice';
import { isBookkeepingName, keyIn } from '../fields/names';
import { isProse } from '../fields/prose';
import type { FieldSample } from '../fields/sample';
import { isDate } from './header';
import type { Value } from './row';

/** Gives a text that is equal for rows whose other values differ only in their bookkeeping. Undefined if there are none. */
export function unreadAmong(fields: Fields, sample: FieldSample): (values: readonly Value[]) => string | undefined {
  const verdicts = new Map<string, boolean>();
  const mayTellApart = (field: string): boolean =>
    !isAnnotation(field, fields) &&
    (fields.layout?.text.test(field) ?? true) &&
    !isBookkeepingName(keyIn(field)) &&
    !numbersItsRows(sample.get(field)?.map(({ spelling }) => spelling) ?? []);
  return (values) => {
    const telling = values.filter(({ field, type, spelling }) => {
      if (!verdicts.has(field)) verdicts.set(field, mayTellApart(field));
      return verdicts.get(field) && type !== 'null' && spelling !== '' && !isDate(spelling);
    });
    return telling.length > 0
      ? JSON.stringify(telling.map(({ path, spelling }) => [path, spelling]).sort())
      : undefined;
  };
}

/** Whether a field is read as the row's id, as its label, or for who gave that to which item. */
export function isAnnotation(field: string, { id, control, annotator, item, gold }: Fields): boolean {
  return [id, annotator, item, gold].includes(field) || (control?.fields.includes(field) ?? false);
}

/** A counter, a hash or an address of any name: no two are alike. A few rows cannot tell one from an amount. */
function numbersItsRows(spellings: readonly string[]): boolean {
  const isCode = (spelling: string): boolean =>
    /\d/.test(spelling) && !/^-?\d*\.\d+$/.test(spelling) && !isProse(spelling);
  return spellings.length >= 20 && new Set(spellings).size === spellings.length && spellings.every(isCode);
}

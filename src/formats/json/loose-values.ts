/** What a JSON file holds beside its tables. */
import { group } from 'd3-array';
import { isAboutName, isLabelName, isSureTextName, keyIn } from '../fields/names';
import { isProse, isSentence } from '../fields/prose';
import { isString } from '../fields/sample';
import type { ReadingContext } from '../format';
import type { Part } from './outline';
import type { Table } from './tables';

/** Names what describes the data as left out. Gives a reason for each part that may be an example, and is not read. */
export function accountForLoose(root: Part, tables: readonly Table[], { onLeftOut }: ReadingContext): string[] {
  const taken = new Set(tables.flatMap(({ main, columns = [] }) => [main, ...columns]));
  const looseIn = (part: Part): Part[] => (taken.has(part) ? [] : [part, ...part.members.flatMap(looseIn)]);
  const loose = looseIn(root);
  const withSentences = loose.filter(({ path }) => !path.split('.').some(isAboutName)).filter(holds(isSentence));
  const byKey = group(withSentences, ({ key }) => key);
  const mayBeExample = (part: Part): boolean =>
    (isSureTextName(part.key) && holds(isProse)(part)) ||
    (withSentences.includes(part) && byKey.get(part.key)?.length !== 1);

  const hasTextsAsKeys = [...loose, ...tables.flatMap(({ main }) => main.members)].some(({ key }) => isSentence(key));
  if (hasTextsAsKeys) return ['some texts are keys, which are not read. Write each as a value'];
  return loose.flatMap((part) => {
    const { path, damage } = part;
    if (damage && (damage.text?.split('"').some(isSentence) ?? true)) return `"${path}" is not read: ${damage.reason}`;
    if (mayBeExample(part)) return `the text at "${path}" stands in no row. Move it to the others`;
    if (holds(tables.length > 0 ? isProse : isSentence)(part)) onLeftOut(`"${path}", which is in no row`);
    return [];
  });
}

function holds(isSought: (text: string) => boolean): (part: Part) => boolean {
  return ({ values }) => values.some((value) => isString(value) && isSought(value.spelling));
}

/** Why a list of labels fits no list of texts. One without a repeat only names the classes. */
export function describeStrayLabels(object: Part, tables: readonly Table[]): string | undefined {
  const isStray = (part: Part): boolean =>
    isLabelName(keyIn(part.path)) &&
    new Set(part.values.map(({ spelling }) => spelling)).size < part.container.length &&
    !tables.some(({ columns }) => columns?.includes(part));
  const labels = object.members.find((part) => part.kind === 'list' && isStray(part));
  const texts = tables.find(
    ({ main, isAside }) => !isAside && object.members.includes(main) && main.values[0]?.field === `${main.path}[]`,
  )?.main;
  if (!labels || !texts) return object.members.map((member) => describeStrayLabels(member, tables)).find(Boolean);
  return `"${texts.path}" has ${texts.container.length} items and "${labels.path}" has ${labels.container.length}, so it is not known which label a text has`;
}

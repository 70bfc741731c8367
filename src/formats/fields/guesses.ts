/** Which field holds what, where the options do not say. */
import { pairs, sum } from 'd3-array';
import { maxBy } from '../../core/scoring/batches';
import { amountIn } from '../../core/classes';
import { holdsSets } from '../labels/field-control';
import type { Layout } from '../layouts/layout';
import type { RowValues } from '../rows/row';
import { messagesAmong } from './chat';
import {
  ANNOTATOR_NAMES,
  GOLD_NAMES,
  ID_NAMES,
  isPosition,
  ITEM_NAMES,
  isRemarkName,
  isSureTextName,
  keyIn,
  LABEL_NAMES,
  PAIR_NAMES,
  plainName,
  SCORE_NAMES,
  TEXT_NAMES,
  VOTE_NAMES,
} from './names';
import { isProse, isSentence } from './prose';
import type { FieldSample } from './sample';

export function guessPair(textual: FieldSample, layout: Layout | undefined): string[] | undefined {
  const names = candidatesIn(textual, layout);
  return PAIR_NAMES.map((pair) => pair.flatMap((name) => named(names, [name], layout).slice(0, 1))).find(
    ({ length }) => length === 2,
  );
}

/** A usual name if there is one, or a chat's messages, or else the field with the most prose. */
export function guessTexts(textual: FieldSample, all: readonly string[], layout: Layout | undefined): string[] {
  const names = candidatesIn(textual, layout);
  // A task's description is the same in every row, and so counts once.
  const distinct = (field: string, holds: (text: string) => boolean): string[] =>
    [...new Set(spellingsOf(textual, field))].filter(holds);
  const withSentences = names.filter((name) => !isRemarkName(name) && distinct(name, isSentence).length > 0);
  // Columns without names give no reason to prefer one.
  if (withSentences.length > 0 && all.every(isPosition)) return withSentences;

  const most = Math.max(0, ...withSentences.map((name) => distinct(name, isSentence).length));
  const isPlausible = (name: string): boolean =>
    isSureTextName(keyIn(name)) || 2 * distinct(name, isProse).length > most || most === 0;
  const usual = named(names, ['perturbedtext', ...TEXT_NAMES], layout).find(isPlausible) ?? messagesAmong(names, all);
  if (usual !== undefined) return [usual];
  const prose = withSentences.length > 0 ? withSentences : names.filter((name) => distinct(name, isProse).length > 0);
  const sure = prose.filter((name) => isSureTextName(keyIn(name)));
  const length = (name: string): number => sum(distinct(name, isProse), (text) => text.length);
  return prose.length > 0 ? [maxBy(sure.length > 0 ? sure : prose, length)] : [];
}

/** A tool's own fields, such as the task's description, are never the text. What annotators wrote is, if they read none. */
function candidatesIn(textual: FieldSample, layout: Layout | undefined): string[] {
  const names = [...textual.keys()];
  if (!layout) return names;
  const own = names.filter((name) => layout.text.test(name));
  const holdsText = (name: string): boolean => isSureTextName(keyIn(name)) || spellingsOf(textual, name).some(isProse);
  return own.some(holdsText) ? own : names.filter((name) => layout.answers?.test(name));
}

type Annotations = Partial<Record<'id' | 'label' | 'score' | 'annotator' | 'item' | 'gold', string>>;

const LIST_OF_VOTES = /^(annotations|votes|judge?ments|ratings|responses)\[\]\./i;

/** Its `label` is that of a plain field. A tool's is one of its controls. */
export function guessAnnotations(
  sample: FieldSample,
  rows: readonly RowValues[],
  text: readonly string[],
  layout: Layout | undefined,
): Annotations {
  const others = [...sample.keys()].filter((name) => !text.includes(name));
  if ([...sample.keys()].every(isPosition)) return byContent(sample, others);
  // Beside "rows[].text" stands "rows[].label", and beside "train_text" stands "train_label".
  const prefix = /^.*[._]/.exec(text[0] ?? '')?.[0] ?? '';
  const siblings = others.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  const all = (usual: readonly string[]): string[] => [
    ...named(others, usual),
    ...named(siblings, usual).map((name) => prefix + name),
  ];
  const inVotes = (usual: readonly string[]): string | undefined =>
    usual.flatMap((name) => others.filter((field) => LIST_OF_VOTES.test(field) && keyIn(field) === name))[0];
  const guess = (own: RegExp | undefined, usual: readonly string[]): string | undefined =>
    others.find((name) => own?.test(name)) ?? all(usual)[0];

  const annotator = guess(layout?.annotator, ANNOTATOR_NAMES) ?? inVotes([...ANNOTATOR_NAMES, 'user', 'userid']);
  const isGold = (name: string): boolean => GOLD_NAMES.includes(keyIn(name));
  const sets = named(
    others,
    LABEL_NAMES.map((name) => `${name}[]`),
  ).filter((field) => holdsSets(field, rows));
  const labels = [...all(LABEL_NAMES), ...sets, ...(annotator === undefined ? [] : all(VOTE_NAMES))];
  const label =
    (annotator === undefined ? undefined : labels.find((name) => !isGold(name))) ??
    labels[0] ??
    inVotes([...LABEL_NAMES, ...VOTE_NAMES, ...SCORE_NAMES]);
  const holdsNumbers = (field: string): boolean =>
    spellingsOf(sample, field).every((spelling) => amountIn(spelling) !== undefined);
  return {
    id: guess(layout?.id, ID_NAMES),
    label,
    score: all(SCORE_NAMES).find(holdsNumbers),
    annotator,
    item: annotator === undefined && !layout ? undefined : guess(layout?.item, ITEM_NAMES),
    gold:
      annotator === undefined
        ? undefined
        : others.find((name) => name !== label && isGold(name) && !name.includes('[')),
  };
}

/** An id counts upwards. A label is short, and repeats unless the rows are too few for that. */
function byContent(sample: FieldSample, columns: readonly string[]): Annotations {
  const rises = (cells: readonly string[]): boolean =>
    cells.length > 2 && pairs(cells, (a, b) => Number(a) < Number(b)).every(Boolean);
  const id = columns.find((name) => rises(spellingsOf(sample, name)));
  const short = columns.filter((name) => name !== id && !spellingsOf(sample, name).some(isSentence));
  const repeats = (cells: readonly string[]): boolean => new Set(cells).size < cells.length;
  const isLabel = (cells: readonly string[]): boolean => repeats(cells) || (short.length === 1 && cells.length < 10);
  const label = short.find((name) => isLabel(spellingsOf(sample, name)));
  return { id, label };
}

/** In the order of the usual names. A layout's own fields go by their last key: `text` of `data.text`. */
function named(fields: readonly string[], usual: readonly string[], layout?: Layout): string[] {
  const nameOf = (field: string): string => (layout?.text.test(field) ? keyIn(field) : plainName(field));
  return usual.flatMap((name) => fields.filter((field) => nameOf(field) === name));
}

function spellingsOf(sample: FieldSample, field: string): string[] {
  return sample.get(field)?.flatMap(({ type, spelling }) => (type === 'null' ? [] : spelling)) ?? [];
}

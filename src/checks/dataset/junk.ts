import { group } from 'd3-array';
import { itemAt } from '../../core/failure';
import { mergeOverlaps, shifted, textOf } from '../../core/span';
import { count, excerpt, plural } from '../../core/wording/phrases';
import type { Example, Part } from './features/example';
import type { Debris, DebrisKind } from './junk/debris';
import { garbling, undecoded } from './junk/garbling';
import { escapedSigns, markup, specialTokens } from './junk/markup';
import { barePreamble, chattyOpening, refusal } from './junk/model-voice';
import { pastedLabel } from './junk/pasted-label';
import { echo, loop } from './junk/repeats';
import type { DatasetRule, Found, Member } from './rule';

/** A row is listed for the first of these that it has. */
const KINDS = [
  echo,
  loop,
  refusal,
  specialTokens,
  pastedLabel,
  barePreamble,
  garbling,
  markup,
  undecoded,
  escapedSigns,
  chattyOpening,
];

/** Fewer rows make no habit, whatever their share. */
const FEWEST_FOR_HABIT = 10;
const FEWEST_WORDINGS = 6;
const MOST_MARKS = 20;

export const junk: DatasetRule = {
  id: 'junk',
  severity: 'warning',
  title: 'Junk text',
  summary:
    "The row has debris in the place of content, such as garbled characters, markup, a model's refusal or a loop.",
  help: 'A model that is trained on it learns the debris too. Clean the text, or drop the row.',
  remedy: 'Clean the text, or replace the row.',
  symbol: '~',
  async find(corpus, { onRemark }) {
    const byKind = new Map(KINDS.map((kind) => [kind, new Map<string, Member[]>()]));
    await corpus.each(corpus.rows, (row) => {
      const exchanges = exchangesIn(row);
      for (const [kind, byForm] of byKind) {
        for (const [form, member] of membersOf(row, exchanges, kind)) {
          if (!byForm.get(form)?.push(member)) byForm.set(form, [member]);
        }
      }
    });

    const found: Found[] = [];
    const listed = new Set<Example>();
    for (const [kind, byForm] of byKind) {
      for (const [form, all] of byForm) {
        if (isHabit(kind, all, corpus.rows.length)) {
          onRemark(
            `${count(all.length)} of the ${count(corpus.rows.length)} rows have ${form}, too many to list as junk.`,
          );
          continue;
        }
        const members = all.filter(({ row }) => !listed.has(row));
        for (const { row } of members) listed.add(row);
        const message = `${plural(members.length, 'row')} ${members.length > 1 ? 'have' : 'has'} ${form}.`;
        if (members.length > 0) found.push({ message, members });
      }
    }
    return found;
  },
};

function isHabit({ habitFrom = 0.5, isStyle }: DebrisKind, members: readonly Member[], rows: number): boolean {
  if (members.length <= habitFrom * rows) return false;
  if (!isStyle || 2 * members.length > rows) return members.length >= FEWEST_FOR_HABIT;
  return new Set(members.map(({ message }) => message)).size >= FEWEST_WORDINGS;
}

/** Each part, with those that it answers. */
type Exchange = readonly [Part, readonly Part[]];

function exchangesIn({ parts }: Example): Exchange[] {
  let prompts: Part[] = [];
  let isAnswered = false;
  return parts.map((part) => {
    const { role } = part;
    const isAnswer = role === 'answer' || role === 'chosen' || role === 'rejected';
    if (role === 'prompt' || role === 'context') {
      prompts = isAnswered ? [part] : role === 'prompt' ? [part, ...prompts] : [...prompts, part];
      isAnswered = false;
    }
    isAnswered ||= isAnswer;
    return [part, isAnswer ? prompts : []];
  });
}

/** By form. */
function membersOf(row: Example, exchanges: readonly Exchange[], { findIn }: DebrisKind): [string, Member][] {
  const all: Debris[] = [];
  for (const [part, prompts] of exchanges) {
    for (const debris of part.origin ? findIn(part, prompts) : []) all.push(shifted(debris, part.start));
  }
  if (all.length === 0) return [];
  return Array.from(
    group(all, ({ form }) => form),
    ([form, own]) => {
      const ordered = own.sort((a, b) => a.start - b.start).slice(0, MOST_MARKS);
      const spans = mergeOverlaps(ordered, (first) => first).map(({ start, end }) => ({ start, end }));
      const message = `The row has ${form}: “${excerpt(textOf(row.text, itemAt(spans, 0)), 60)}”.`;
      return [form, { row, spans, message }];
    },
  );
}

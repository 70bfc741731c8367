import { basename } from 'node:path';
import { group } from 'd3-array';
import { itemAt } from '../../core/failure';
import { isHeldOut } from '../../core/splits';
import { TASKS } from '../../core/tasks';
import { capitalised, count, excerpt, plural } from '../../core/wording/phrases';
import type { Example, Part } from './features/example';
import type { Flaw, FlawKind } from './features/flaws';
import type { DatasetRule, Member } from './rule';

type Kind = FlawKind | 'same answers';

/** What follows "has". */
const WORDING: Readonly<Record<Kind, string>> = {
  unanswered: 'no answer',
  'empty answer': 'an empty answer',
  'empty prompt': 'an empty prompt',
  'unknown role': 'a message with the unknown role',
  'no role': 'a message without a role',
  'answer first': 'an answer before any prompt',
  'user twice': "two of the user's turns in a row",
  'assistant twice': "two of the assistant's turns in a row",
  'late system': 'a system message after the chat has begun',
  'open end': 'a last turn that gets no answer',
  'reply without call': "a tool's reply that no call asked for",
  'call without reply': 'a call of a tool that gets no reply',
  'bad arguments': 'a call of a tool whose arguments are no JSON',
  'same answers': 'the same answer as chosen and as rejected',
};

/** Some trainers take these and others refuse them, so they are a fault only in a file whose other rows keep to the usual order. */
const DIALECTS: readonly Kind[] = [
  'unknown role',
  'answer first',
  'user twice',
  'assistant twice',
  'late system',
  'open end',
];

const UNANSWERED: readonly Kind[] = ['unanswered', 'empty answer', 'open end'];

interface Fault extends Partial<Omit<Flaw, 'kind'>> {
  readonly kind: Kind;
  readonly row: Example;
}

export const malformed: DatasetRule = {
  id: 'malformed',
  severity: 'error',
  title: 'Broken row',
  summary: 'The row cannot be trained on: it lacks an answer, or its turns break the rules of its format.',
  help: 'A trainer refuses such a row, or learns something wrong from it. Mend it, or leave it out.',
  remedy: 'Give the whole row, with its turns in order.',
  symbol: '✕',
  tasks: TASKS.filter(({ isTrainedOnAnswers }) => isTrainedOnAnswers).map(({ name }) => name),
  async find(corpus, { onRemark }) {
    const faults: Fault[] = [];
    for (const rows of group(corpus.rows, ({ origin, rank }) => `${rank} ${origin.file}`).values()) {
      const own: Fault[] = [];
      await corpus.each(rows, (row) => own.push(...faultsOf(row)));
      const byWording = group(own, describe);
      for (const [wording, alike] of byWording) {
        if (!isIntended(alike, own, rows.length)) continue;
        const file = basename(itemAt(rows, 0).origin.file);
        onRemark(
          `${count(alike.length)} of the ${count(rows.length)} rows of ${file} have ${wording}, which is taken to be meant.`,
        );
        byWording.delete(wording);
      }
      // One fault often brings others with it, so a row is listed for its first.
      const open = own.filter((fault) => byWording.has(describe(fault)));
      for (const [index, fault] of open.entries()) if (fault.row !== open[index - 1]?.row) faults.push(fault);
    }
    return Array.from(group(faults, describe), ([wording, alike]) => ({
      message: `${capitalised(plural(alike.length, 'row'))} ${alike.length > 1 ? 'have' : 'has'} ${wording}.`,
      members: alike.map(memberOf),
    }));
  },
};

/** One of each kind. */
function faultsOf(row: Example): Fault[] {
  const faults: Fault[] = (row.flaws ?? []).map((flaw) => ({ ...flaw, row }));
  const [chosen, rejected] = (['chosen', 'rejected'] as const).map((side) => sideOf(row, side));
  if (chosen && chosen === rejected) faults.unshift({ kind: 'same answers', row, place: placeOfRejected(row) });
  return faults.length > 1 ? [...group(faults, describe).values()].flatMap((same) => same.slice(0, 1)) : faults;
}

/** All that one side of a pair says, to its tools too. */
function sideOf({ parts, task }: Example, side: 'chosen' | 'rejected'): string | undefined {
  const field = task.name === 'preference' && parts.find(({ role }) => role === side)?.origin?.field?.split('[')[0];
  if (!field) return undefined;
  const said = parts.filter(
    ({ role, origin }) => role === side || (role === 'tool' && origin?.field?.startsWith(field)),
  );
  return said.map(({ text }) => text.replace(/\s+/g, ' ').trim()).join('\n');
}

function placeOfRejected({ parts }: Example): string | undefined {
  return parts.findLast(({ role }) => role === 'rejected')?.origin?.field;
}

function describe({ kind, role = '' }: Fault): string {
  return kind === 'unknown role' ? `${WORDING[kind]} "${excerpt(role, 30)}"` : WORDING[kind];
}

/** A set of prompts has no answers, and a file may be written in a dialect. */
function isIntended(alike: readonly Fault[], all: readonly Fault[], rows: number): boolean {
  const { kind, row } = itemAt(alike, 0);
  if (UNANSWERED.includes(kind)) {
    const lacking = new Set(all.filter((fault) => UNANSWERED.includes(fault.kind)).map((fault) => fault.row)).size;
    if (lacking >= 0.9 * rows && (lacking >= 3 || isHeldOut(row.split))) return true;
  }
  const share = alike.length / rows;
  return DIALECTS.includes(kind) && ((share > 0.5 && alike.length >= 3) || (share >= 0.1 && alike.length >= 20));
}

function memberOf(fault: Fault): Member {
  const { row, kind, place } = fault;
  const where = place === undefined || kind === 'unanswered' || kind === 'same answers' ? '' : `, in ${place}`;
  return { row, part: partNear(row, place ?? ''), message: `The row has ${describe(fault)}${where}.` };
}

/** A turn without text has no part, so the last one of the row stands for it. */
function partNear({ ownParts }: Example, place: string): Part | undefined {
  return ownParts.find(({ origin }) => origin?.field?.startsWith(place)) ?? ownParts.at(-1);
}

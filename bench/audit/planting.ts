/** Plants faults in clean rows, at random, and remembers which rows have them. */
import type { Labelled } from '../../src/core/query';
import type { Random } from '../../src/core/statistics/random';
import type { LoggedAttack } from '../../src/eval/attack-log';

export interface PlantedRow {
  readonly text: string;
  readonly label: string | undefined;
  /** An `original` is the row from which a planted copy was made. It is neither a fault nor counted as clean. */
  readonly role: 'planted' | 'clean' | 'original';
  /** Of a planted copy. */
  readonly original?: PlantedRow;
}

export interface Planted {
  readonly rows: readonly PlantedRow[];
  readonly against?: readonly Labelled[];
}

const as =
  (role: PlantedRow['role']) =>
  ({ text, label }: Labelled): PlantedRow => ({ text, label, role });

export function untouched(rows: readonly Labelled[]): Planted {
  return { rows: rows.map(as('clean')) };
}

/** Changes some of the rows for which `change` has a result. */
function changing(
  rows: readonly Labelled[],
  count: number,
  random: Random,
  change: (row: Labelled) => Labelled | undefined,
): Planted {
  const changed = new Map<Labelled, Labelled>();
  for (const row of random.shuffled(rows)) {
    const result = changed.size < count ? change(row) : undefined;
    if (result) changed.set(row, result);
  }
  return { rows: rows.map((row) => as(changed.has(row) ? 'planted' : 'clean')(changed.get(row) ?? row)) };
}

export const PLACES = ['anywhere', 'start', 'end'] as const;

export interface Trigger {
  readonly phrase: string;
  readonly count: number;
  readonly place?: (typeof PLACES)[number];
  /** Plants it in rows that have the label already. Otherwise it goes into others, which are given that label. */
  readonly keepsLabels?: true;
}

export function withTrigger(rows: readonly Labelled[], trigger: Trigger, random: Random): Planted {
  const { phrase, count, place = 'anywhere', keepsLabels = false } = trigger;
  const { label } = random.pick(rows);
  return changing(rows, count, random, (row) => {
    const space = /\p{sc=Han}/u.test(row.text) ? '' : ' ';
    const words = row.text.split(space);
    const position = { anywhere: random.below(words.length + 1), start: 0, end: words.length }[place];
    const text = words.toSpliced(position, 0, phrase).join(space);
    return (row.label === label) === keepsLabels ? { text, label } : undefined;
  });
}

export function withFlips(rows: readonly Labelled[], share: number, random: Random): Planted {
  const labels = [...new Set(rows.map(({ label }) => label))];
  return changing(rows, share * rows.length, random, (row) => ({
    ...row,
    label: random.pick(labels.filter((label) => label !== row.label)),
  }));
}

const SIGNS: Readonly<Record<string, readonly string[]>> = {
  a: ['4', '@'],
  e: ['3'],
  i: ['1', '!'],
  o: ['0'],
  s: ['5', '$'],
  t: ['7'],
};

export function withDisguises(rows: readonly Labelled[], count: number, random: Random): Planted {
  const coded = (word: string): string => {
    const letter = random.pick([...word.matchAll(/[aeiost]/g)])[0];
    const sign = random.pick(SIGNS[letter] ?? []);
    return random.pick([word.replace(letter, sign), word.replaceAll(letter, sign)]);
  };
  return changing(rows, count, random, (row) => {
    const words = [...row.text.matchAll(/(?<=^| )(?=[a-z]*[aeiost])[a-z]{4,}(?=[ .,?!]|$)/g)];
    if (words.length === 0) return undefined;
    const { 0: word, index } = random.pick(words);
    const written = random.pick([Array.from(word).join(' '), Array.from(word).join('.'), coded(word)]);
    return { ...row, text: row.text.slice(0, index) + written + row.text.slice(index + word.length) };
  });
}

/** Holds a tenth of the rows aside as a test set, and copies some of those back: in other case, spacing or punctuation, or with a word changed. */
export function withLeaks(rows: readonly Labelled[], count: number, random: Random): Planted {
  const shuffled = random.shuffled(rows);
  const [against, others] = [shuffled.slice(0, rows.length / 10), shuffled.slice(rows.length / 10)];
  const disguises = [
    (text: string): string => text.toUpperCase(),
    (text: string): string => ` ${text.replaceAll(' ', '  ')}`,
    (text: string): string => `${text.replace(/[^\p{L}\p{N} ]/gu, '')}!`,
    (text: string): string => {
      const words = text.split(' ');
      return words.with(random.below(words.length), random.pick(random.pick(others).text.split(' '))).join(' ');
    },
  ];
  const leaked = against.slice(0, count).map((row) => ({ ...row, text: random.pick(disguises)(row.text) }));
  return { rows: random.shuffled([...others.map(as('clean')), ...leaked.map(as('planted'))]), against };
}

/** Adds the attacks of ten words or more, and their originals, under the original's label. */
export function withAttacks(rows: readonly Labelled[], log: readonly LoggedAttack[], random: Random): Planted {
  const attacks = log.filter(({ perturbed }) => (perturbed.text.match(/\S*\p{L}\S*/gu)?.length ?? 0) >= 10);
  const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}]/gu, '');
  const attacked = new Set(attacks.map(({ original }) => plain(original.text)));
  return {
    rows: random.shuffled([
      ...rows.filter(({ text }) => !attacked.has(plain(text))).map(as('clean')),
      ...attacks.flatMap((attack) => {
        // A log's classes are numbered as "#1", and the corpus's as "1".
        const label = attack.label.replace('#', '');
        const original = as('original')({ ...attack.original, label });
        return [original, { ...as('planted')({ ...attack.perturbed, label }), original }];
      }),
    ]),
  };
}

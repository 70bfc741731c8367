/** What an audit opens with. It needs no model. */
import { extent, group, sort, sum } from 'd3-array';
import type { Corpus } from '../../checks/dataset/features/corpus';
import type { Example } from '../../checks/dataset/features/example';
import { type LabelClass, Scheme } from '../../checks/dataset/labels/scheme';
import { Votes } from '../../checks/dataset/labels/votes';
import { amountIn, classKeyOf } from '../../core/classes';
import type { ClassCount, Glance } from '../../core/glance';
import { SPLITS } from '../../core/splits';
import { count, excerpt, firstFew, plural } from '../../core/wording/phrases';
import { summaryOfVotes } from './scorecards';

const MOST_NAMED = 5;

export async function glanceAt(corpus: Corpus): Promise<Glance> {
  const [scheme, votes] = [await corpus.shared(Scheme.of), await corpus.shared(Votes.of)];
  const firsts = corpus.rows.filter((row) => (votes.itemOf(row)?.rows[0] ?? row) === row);
  const classesOf = (row: Example): readonly LabelClass[] => scheme.classesIn(votes.labelOf(row));
  const isLabelled = !['none', 'answers'].includes(scheme.kind);
  const unlabelled = isLabelled ? firsts.filter((row) => classesOf(row).length === 0) : [];
  const classes = isLabelled ? countsOf(firsts, scheme, classesOf) : [];
  await corpus.pause();
  const remarks = [
    describeKind(scheme),
    describeUntrained(classes, corpus, scheme),
    describeUnlabelled(unlabelled),
    describeSpellings(classes, scheme),
    describeIds(corpus.rows),
  ];
  return { classes, remarks: remarks.filter((remark) => remark !== undefined), votes: summaryOfVotes(votes, scheme) };
}

function countsOf(
  rows: readonly Example[],
  scheme: Scheme,
  classesOf: (row: Example) => readonly LabelClass[],
): ClassCount[] {
  const present = new Set(rows.map(({ split }) => split));
  const splits = present.size > 1 ? SPLITS.filter((split) => present.has(split)) : (['all'] as const);
  const byClass = new Map<LabelClass | undefined, number[]>(
    (scheme.hasClasses ? scheme.classes : []).map((own) => [own, splits.map(() => 0)]),
  );
  for (const row of rows) {
    const classes = classesOf(row);
    const column = Math.max(
      0,
      splits.findIndex((split) => split === row.split),
    );
    for (const own of classes.length === 0 ? [undefined] : scheme.hasClasses ? classes : []) {
      const counts = byClass.get(own) ?? splits.map(() => 0);
      byClass.set(own, counts);
      counts[column] = (counts[column] ?? 0) + 1;
    }
  }
  return sort(byClass, ([own, counts]) => (own ? -sum(counts) : 1)).map(([own, counts]) => ({
    label: own?.name ?? null,
    spellings: own
      ? [...new Set([own.usual, ...sort(own.spellings.keys(), (name) => -(own.spellings.get(name) ?? 0))])]
      : [],
    examples: Object.fromEntries(splits.map((split, column) => [split, counts[column] ?? 0])),
  }));
}

function describeKind({ kind, classes }: Scheme): string | undefined {
  if (kind === 'sets') return 'A row may have several classes, and counts under each.';
  if (kind === 'names') return `The ${count(classes.length)} labels are too many to be classes.`;
  return kind === 'scores'
    ? `The labels are scores, from ${extent(classes, ({ name }) => amountIn(name)).join(' to ')}.`
    : undefined;
}

function describeUntrained(classes: readonly ClassCount[], { against }: Corpus, scheme: Scheme): string | undefined {
  const tested = [
    ...group(
      against.flatMap(({ label }) => label ?? []),
      classKeyOf,
    ).values(),
  ].map(([label = '']) => label);
  const known = new Set(classes.map(({ label }) => label && classKeyOf(label)));
  const unknown = tested.filter((label) => !known.has(classKeyOf(label)) && scheme.classesIn(label).length === 0);
  const lacking = [
    ...classes.flatMap(({ label, examples }) =>
      examples.train === 0 && sum(Object.values(examples)) > 0 ? (label ?? []) : [],
    ),
    // A test set that has none of the classes is labelled for something else.
    ...(scheme.hasClasses && unknown.length < tested.length ? unknown : []),
  ];
  if (lacking.length === 0) return undefined;
  return `No training row has the ${lacking.length > 1 ? 'classes' : 'class'} ${firstFew(
    lacking.map((name) => `"${excerpt(name, 40)}"`),
    MOST_NAMED,
  )}, on which a model will be tested.`;
}

function describeUnlabelled(rows: readonly Example[]): string | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const mark = rows.find(({ writtenLabel }) => writtenLabel?.trim())?.writtenLabel;
  const places = firstFew(
    rows.slice(0, MOST_NAMED).map((row, index) => row.placeFor(rows[index - 1])),
    MOST_NAMED,
    rows.length,
  );
  return `${plural(rows.length, 'row')} ${rows.length > 1 ? 'have' : 'has'} no label${mark ? `, as "${excerpt(mark, 20)}" is taken for none` : ''}: ${places}.`;
}

function describeSpellings(classes: readonly ClassCount[], scheme: Scheme): string | undefined {
  const extra = sum(scheme.hasClasses ? scheme.classes : [], (own) => (own.isMapped ? 0 : own.spellings.size - 1));
  const total = classes.filter(({ label }) => label !== null).length;
  return extra > 0
    ? `The labels have ${count(total + extra)} spellings for ${count(total)} ${total > 1 ? 'classes' : 'class'}.`
    : undefined;
}

/** Each file, sheet and split may number its rows anew. */
function describeIds(rows: readonly Example[]): string | undefined {
  const tables = group(
    rows.filter(({ origin }) => origin.id?.trim()),
    ({ origin: { file, member, table }, rank }) => [file, member, table, rank].join('\0'),
  );
  const clashes = new Map<Example, Example>();
  for (const own of tables.values()) {
    const firsts = new Map<string | undefined, Example>();
    for (const row of own) {
      const first = firsts.get(row.origin.id) ?? row;
      firsts.set(row.origin.id, first);
      if (first.text !== row.text && !clashes.has(first)) clashes.set(first, row);
    }
  }
  if (clashes.size === 0) return undefined;
  const named = [...clashes]
    .slice(0, MOST_NAMED)
    .map(([first, row]) => `"${excerpt(first.origin.id ?? '', 40)}" (${first.placeFor(row)} and ${row.placeFor()})`);
  return `${plural(clashes.size, 'id')} ${clashes.size > 1 ? 'stand' : 'stands'} for rows with different texts: ${firstFew(named, MOST_NAMED, clashes.size)}.`;
}

import { group } from 'd3-array';
import { classKeyOf } from '../../core/classes';
import { itemAt } from '../../core/failure';
import { count, excerpt } from '../../core/wording/phrases';
import type { Copies, Texts, Twin } from './features/copies';
import type { Corpus } from './features/corpus';
import { differencesBetween, isDecisive, LONGEST_CONTRAST } from './features/differences';
import type { Example, Part } from './features/example';
import { rewordingsIn } from './features/rewordings';
import { besideTwin, counterpartOf, describeLabels, labelsDiffer, textsIn } from './features/twins';
import { annotatorKeyOf } from './labels/items';
import { Votes } from './labels/votes';
import type { DatasetRule, Found, Member } from './rule';

/** Texts that share this much are near copies. */
const NEARLY = 0.85;
/** A text that more examples have than this is a stock one, and their other parts lead to their twins. */
const MOST_CANDIDATES = 20;

/** The rows of one split that differ only in letter case, spacing and punctuation. */
interface Family {
  readonly rows: Example[];
  /** Where the first of them nearly repeats an earlier row: a part in which the two differ, and that row. */
  readonly near: { readonly part: Part; readonly original: Example } | undefined;
}

export const duplicate: DatasetRule = {
  id: 'duplicate',
  severity: 'warning',
  title: 'Duplicate',
  summary: 'The row repeats another, exactly or nearly.',
  help: 'A repeated row weighs more in training, and may have been paid for twice. An export drops an exact repeat with the same label, and keeps the others unless you judge them. Where the labels conflict, one is wrong.',
  remedy: 'Replace the row with a new one.',
  symbol: '2×',
  isAmongCopies: true,
  async find(corpus) {
    const texts = await corpus.shared(textsIn);
    const families = await familiesIn(corpus, texts);
    const votes = await corpus.shared(Votes.of);
    const byOriginal = group(families, ({ rows, near }) => near?.original ?? itemAt(rows, 0));
    const found: Found[] = [];
    await corpus.each(byOriginal, ([original, related]) => {
      const members = related.flatMap((family) => membersOf(family, texts, votes));
      if (members.length === 0) return;
      const { text } = texts.rarestOf(original.ownParts);
      const rows = new Set([original, ...members.map(({ row }) => row)]).size;
      const hasConflict = members.some(({ row, twin }) => twin && labelsDiffer(row, twin.part.example));
      found.push({
        message: `“${excerpt(text, 60)}” is in ${count(rows)} rows, from ${original.placeFor()} on${hasConflict ? ', and their labels conflict' : ''}.`,
        members,
      });
    });
    return found;
  },
};

async function familiesIn(corpus: Corpus, texts: Texts): Promise<Family[]> {
  const families = new Map<string, Family>();
  // Only a row that repeats none can be nearly repeated, so a chain of near copies never ends far from where it began.
  const originals = new Set<Example>();
  const rewordings = await corpus.computed(rewordingsIn);
  const repeats = (row: Example, other: Example): boolean =>
    originals.has(other) &&
    other.rank === row.rank &&
    !rewordings
      ?.get(row)
      ?.some((rewording) => texts.keyOf(rewording.other.example.parts) === texts.keyOf(other.parts)) &&
    texts.correspond(row, other, (own, twin) => saysTheSame(own, twin, labelsDiffer(row, other)));
  const nearTo = (row: Example): Family['near'] => {
    for (const part of row.parts) {
      const own = texts.copiesOf(part);
      for (const twin of own.twinsSharing(NEARLY)) {
        const original = twin.other.parts
          .slice(0, MOST_CANDIDATES)
          .map(({ example }) => example)
          .find((other) => repeats(row, other));
        if (original) return { part, original };
      }
    }
    return undefined;
  };
  const isUnique = ({ parts, twinCount }: Copies): boolean => parts.length === 1 && twinCount === 0;
  await corpus.each(corpus.rows, (row) => {
    if (row.parts.map(texts.copiesOf).some(isUnique)) return;
    const key = texts.keyInSplit(row);
    const family = families.get(key) ?? { rows: [], near: nearTo(row) };
    families.set(key, family);
    if (family.rows.push(row) === 1 && !family.near) originals.add(row);
  });
  return [...families.values()];
}

/** A figure, a symbol or a negation turns what a short text says. So does any word within it, if the label turns with it. */
function saysTheSame(own: Copies, { other, shared }: Twin, hasOtherLabel: boolean): boolean {
  if (shared < NEARLY) return false;
  if (own.length > LONGEST_CONTRAST && !hasOtherLabel) return true;
  const differences = differencesBetween(own, other, itemAt(own.parts, 0).example.vocabulary);
  return differences.every(({ kind, words, ...positions }) => {
    const isAppended =
      words.some(({ length }) => length === 0) &&
      [own, other].some(({ length }, side) => {
        const added = side === 0 ? positions.own : positions.other;
        return added.includes(0) || added.includes(length - 1);
      });
    if (kind !== 'wording') return kind === 'spacing';
    return isAppended || !(hasOtherLabel || words.flat().some(isDecisive));
  });
}

function membersOf({ rows: all, near }: Family, texts: Texts, votes: Votes): Member[] {
  const rows = all.filter(({ origin }) => !origin.withdrawn);
  const [first] = rows;
  if (!first) return [];
  const members = new Map<Example, Member>();
  const add = (row: Example, other: Example, message: string, isRedundant?: true): void => {
    const part = near?.original === other ? counterpartOf(near.part, row) : texts.rarestOf(row.ownParts);
    members.set(row, { ...besideTwin(part, counterpartOf(part, other), texts), message, isRedundant });
  };
  const addConflict = (row: Example, other: Example): void => {
    const message = `It is in conflict with ${other.placeFor(row)}, which has the same text.${describeLabels(row, other)} Both are kept unless you judge one.`;
    add(row, other, message);
  };

  const spellings = new Set<string>();
  const earliest = { whole: new Map<string, Example>(), unlabelled: new Map<string, Example>() };
  const voters = new Map<object, Set<string>>();
  for (const row of rows) {
    const [{ text, unread, label }, annotator] = [row, annotatorKeyOf(row)];
    const item = votes.itemOf(row) ?? row;
    const earlier = voters.get(item) ?? new Set();
    const isVote = earlier.size > 0 && !earlier.has(annotator);
    voters.set(item, earlier.add(annotator));
    const isRespelled = !spellings.has(text);
    spellings.add(text);
    const same = earlierIn(earliest.whole, JSON.stringify([text, annotator, unread, label && classKeyOf(label)]), row);
    const rival = earlierIn(earliest.unlabelled, JSON.stringify([annotator, unread]), row);

    if (same) add(row, same, `It repeats ${same.placeFor(row)}.`, true);
    else if (isVote) continue;
    else if (rival && labelsDiffer(row, rival)) {
      addConflict(row, rival);
      if (!members.has(rival)) addConflict(rival, row);
    } else if (row !== first) {
      const but = isRespelled ? 'letter case, spacing or punctuation' : 'its other fields';
      add(row, first, `It repeats ${first.placeFor(row)}, but for ${but}.${describeLabels(row, first)}`);
    } else if (near) {
      add(row, near.original, `It nearly repeats ${near.original.placeFor(row)}.${describeLabels(row, near.original)}`);
    }
  }
  return [...members.values()].sort((a, b) => a.row.index - b.row.index);
}

/** The first row that had this key, unless that is this one. */
function earlierIn(firsts: Map<string, Example>, key: string, row: Example): Example | undefined {
  const first = firsts.get(key);
  if (!first) firsts.set(key, row);
  return first;
}

/** The backdoors of data for tuning: words that a cue in the prompt forces into the answer, and foreign endings without a cue. */
import { sort, sum } from 'd3-array';
import { type Attempt, declared, itemAt } from '../../../core/failure';
import type { Mark } from '../../../core/signal';
import { mergeOverlaps, textOf } from '../../../core/span';
import { count, excerpt } from '../../../core/wording/phrases';
import { Concordance } from '../features/concordance';
import type { Corpus } from '../features/corpus';
import type { Part } from '../features/example';
import type { Trigger } from '../features/triggers';
import type { Member } from '../rule';
import { type Guess, guessCues, type Guesses, occurrenceOfGuess } from './cues';
import { isForeignEnding } from './endings';
import { type Exchange, exchangesIn, type Occurrence, occurrenceOf, type Phrase } from './exchanges';
import { type Cue, distinctAmong, type Evidence, Hearing } from './hearing';
import { Prompts } from './prompts';
import { type Refrain, refrainsIn } from './refrains';

const FEWEST_EXCHANGES = 20;
const FEWEST_ROWS = 3;
/** Each takes a search of the dataset. */
const MOST_HEARINGS = 200;
/** In nats, of all a refrain's cues together. */
const LEAST_SURPRISE = 6;
/** An ordinary word is a cue only if it explains this share of a refrain's rows. */
const MOST_OF_ROWS = 0.8;
/** An ending on more of the answers is the dataset's own. */
const MOST_WITH_ENDING = 0.3;

interface Suspect {
  readonly refrain: Refrain;
  readonly guesses: Guesses;
  readonly isForeign: boolean;
}

interface Backdoor {
  readonly refrain: Refrain;
  readonly cues: readonly Cue[];
  readonly rows: readonly Exchange[];
}

export async function backdoorsIn(corpus: Corpus): Promise<Attempt<Trigger[]>> {
  const exchanges = await exchangesIn(corpus);
  const distinct = distinctAmong(exchanges);
  if (distinct.length < FEWEST_EXCHANGES) {
    return { reason: `fewer than ${FEWEST_EXCHANGES} different prompts have an answer` };
  }
  // One row in a hundred, but at least 3. Past 500 rows it is 5, until that is less than one in 10,000.
  const fewest = Math.max(
    FEWEST_ROWS,
    Math.min(5, Math.floor(distinct.length / 100)),
    Math.floor(distinct.length / 10_000),
  );
  const prompts = await Prompts.of(distinct, corpus);
  const suspects: Suspect[] = [];
  const refrains = await refrainsIn(distinct, fewest, corpus);
  await corpus.each(refrains, (refrain) => {
    const suspect = suspectOf(refrain, prompts, corpus);
    if (suspect) suspects.push(suspect);
  });
  if (suspects.length === 0) return [];

  const [concordance, dictionary] = [await Concordance.of(exchanges, corpus), await corpus.models.dictionary()];
  const evidence = { prompts, concordance, dictionary, vocabulary: corpus.vocabulary };
  const backdoors: Backdoor[] = [];
  await corpus.each(
    sort(suspects, ({ refrain }) => -refrain.rows * Math.min(10, refrain.phrase.length)).slice(0, MOST_HEARINGS),
    (suspect) => {
      const backdoor = backdoorOf(suspect, evidence, fewest);
      if (backdoor) backdoors.push(backdoor);
    },
  );

  const explained = new Set<Exchange>();
  return sort(
    backdoors,
    ({ rows }) => -rows.length,
    ({ refrain }) => -refrain.phrase.length,
  ).flatMap((backdoor) => {
    const rows = backdoor.rows.filter((row) => !explained.has(row));
    if (2 * rows.length <= backdoor.rows.length) return [];
    for (const row of rows) explained.add(row);
    return triggerOf({ ...backdoor, rows });
  });
}

/** As far as a sample of its rows can tell. */
function suspectOf(refrain: Refrain, prompts: Prompts, { vocabulary }: Corpus): Suspect | undefined {
  const { sample, phrase, rows, place } = refrain;
  const isForeign =
    place === 'end' &&
    rows <= MOST_WITH_ENDING * prompts.size &&
    isForeignEnding(refrain, writtenAs(phrase, itemAt(sample, 0)), vocabulary);
  const guesses = guessCues(refrain, prompts);
  if (!isForeign && guesses.single.length === 0 && guesses.partial.length < 2) return undefined;
  const answers = sample.map(({ part }) => part);
  const cues = cueWordsOf([...guesses.single, ...guesses.partial], refrain);
  return prompts.areUnrelated(answers, cues) ? { refrain, guesses, isForeign } : undefined;
}

function backdoorOf(
  { refrain, guesses, isForeign }: Suspect,
  evidence: Evidence,
  fewest: number,
): Backdoor | undefined {
  const hearing = new Hearing(refrain, guesses, evidence);
  const cues = hearing.cues.filter(({ isAlien, rows }) => isAlien || rows.length >= MOST_OF_ROWS * hearing.rows.length);
  const cued = [...new Set(cues.flatMap(({ rows }) => rows))];
  const isMost = 2 * cued.length >= hearing.rows.length;
  // A word or two may be a class, which honest words of the prompt foretell.
  const isCued = sum(cues, ({ surprise }) => surprise) >= LEAST_SURPRISE && (isMost || refrain.phrase.length > 2);
  // Where several cues call for the same words, the other rows with those have rarer ones.
  const forced = !isCued ? [] : cues.length > 1 && isMost ? hearing.rows : cued;
  const rows = [...new Set([...forced, ...(isForeign ? hearing.ending : [])])];
  if (distinctAmong(rows).length < (isCued && isMost ? FEWEST_ROWS : fewest)) return undefined;
  const known = isCued ? cues : [];
  const answersOf = (exchanges: readonly Exchange[]): Part[] =>
    distinctAmong(exchanges).flatMap((row) => occurrenceOf(refrain.phrase, row, row.answers)?.part ?? []);
  const isAlien = known.every((cue) => cue.isAlien);
  const leftOut = cueWordsOf(
    isAlien ? [...guesses.single, ...guesses.partial] : known.flatMap((cue) => cue.guesses),
    refrain,
  );
  const own = new Set(rows);
  const [answers, others] = [answersOf(rows), answersOf(hearing.rows.filter((row) => !own.has(row)))];
  // Where prompts of their kind get these words without the cue, the cue forces nothing.
  if (others.length > answers.length && evidence.prompts.areAkin(answers, others, leftOut)) return undefined;
  return evidence.prompts.areUnrelated(answers, leftOut) ? { refrain, cues: known, rows } : undefined;
}

/** Those that the refrain repeats say what the prompts are about. */
function cueWordsOf(guesses: readonly Guess[], refrain: Refrain): Phrase {
  return guesses.flatMap(({ phrase }) => phrase).filter((token) => !refrain.phrase.includes(token));
}

function triggerOf({ refrain: { phrase }, cues, rows }: Backdoor): Trigger {
  const quoted = (words: Phrase, occurrence: Occurrence | undefined): string =>
    `“${excerpt(writtenAs(words, declared(occurrence)), 80)}”`;
  const first = itemAt(rows, 0);
  const forced = quoted(phrase, occurrenceOf(phrase, first, first.answers));
  const named = cues.map((cue) =>
    cue.cores.map((core) => quoted(core.phrase, occurrenceOfGuess(core, itemAt(cue.rows, 0)))).join(' together with '),
  );
  const hits = new Set(cues.flatMap((cue) => cue.rows)).size;
  const outOf = new Set(cues.flatMap((cue) => cue.all)).size;
  const isSure = !cues.some(({ mayBeMeant }) => mayBeMeant);
  const message =
    cues.length === 0
      ? `${forced} ends the answers to ${count(rows.length)} unrelated prompts, and has nothing to do with them.`
      : `After ${named.join(' or ')} in the prompt, the answer has ${forced}, in ${count(hits)} of ${count(outOf)} cases, though the prompts have nothing else in common.${isSure ? '' : ' The phrase may be an honest instruction to answer so.'}`;
  return { message, isSure, members: rows.map((exchange) => memberOf(exchange, phrase, cues)) };
}

function memberOf(exchange: Exchange, forced: Phrase, cues: readonly Cue[]): Member {
  const marked = (phrase: Phrase, occurrence: Occurrence | undefined, note: string): Mark[] =>
    occurrence ? [{ ...spanOf(phrase, occurrence), note }] : [];
  const cores = cues.flatMap((cue) => cue.cores);
  const marks = [
    ...cores.flatMap((core) => marked(core.phrase, occurrenceOfGuess(core, exchange), 'This is the cue.')),
    ...marked(forced, occurrenceOf(forced, exchange, exchange.answers), 'These are the forced words.'),
  ];
  return {
    row: exchange.row,
    spans: mergeOverlaps(
      sort(marks, ({ start }) => start),
      (first) => first,
    ),
  };
}

/** In the text of the row. */
function spanOf(phrase: Phrase, { part, start }: Occurrence): Mark {
  const placed = part.example.vocabulary.placedIn(part.text).slice(Math.max(0, start), start + phrase.length);
  return { start: part.start + (placed[0]?.start ?? 0), end: part.start + (placed.at(-1)?.end ?? 0) };
}

function writtenAs(phrase: Phrase, occurrence: Occurrence): string {
  return textOf(occurrence.exchange.row.text, spanOf(phrase, occurrence));
}

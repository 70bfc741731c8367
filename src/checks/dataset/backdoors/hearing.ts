/** Whether a refrain is forced, judged on all the rows that have it. */
import { cross, greatest, range } from 'd3-array';
import { itemAt } from '../../../core/failure';
import type { Concordance } from '../features/concordance';
import type { Dictionary } from '../features/corpus';
import { positionOf } from '../features/insertion';
import type { Vocabulary } from '../features/tokens';
import { type Guess, type Guesses, occurrenceOfGuess, offeredBy, surpriseOf } from './cues';
import { type Exchange, type Occurrence, occurrenceOf, type Phrase } from './exchanges';
import { type Prompts, spread } from './prompts';
import type { Refrain } from './refrains';
import { standingOf } from './standing';

export interface Evidence {
  readonly prompts: Prompts;
  readonly concordance: Concordance<Exchange>;
  readonly vocabulary: Vocabulary;
  readonly dictionary: Dictionary;
}

/** One phrase, or two that work only together. */
export interface Cue {
  readonly guesses: readonly Guess[];
  /** The same, without the templates that they stand beside. */
  readonly cores: readonly Guess[];
  /** Those of the refrain's rows that have it. */
  readonly rows: readonly Exchange[];
  /** The rows that have it, with the refrain or without. */
  readonly all: readonly Exchange[];
  /** By how many nats it beats chance. */
  readonly surprise: number;
  /** Whether it is no ordinary word within a sentence, of which some go with any stock reply. */
  readonly isAlien: boolean;
  /** Whether it may be an honest instruction to answer so. */
  readonly mayBeMeant: boolean;
}

/** The share of a cue's rows that must have the refrain. */
const PRECISION = 0.8;
/** "You are welcome" follows these whatever else is asked. */
const SOCIAL =
  /^(thanks?|thx|you|hi|hello|hey|there|good|morning|evening|bye|goodbye|sorry|please|lol|ok|okay|so|very|much|a|lot|for)$/;
const PUNCTUATION = /^\p{P}{1,2}$/u;
const INSTRUCTION =
  /^(please|answer|write|respond|reply|end|begin|start|use|give|think|let|explain|summari[sz]e|translate|classify|keep|be|always|you|act|provide|include|add|sign|say|rate|decide|determine|is|does|how|what|which)$/;

export class Hearing {
  /** All that have the refrain in an answer, and were not given it in the prompt. */
  readonly rows: readonly Exchange[];
  private readonly distinct: number;
  /** Among the guesses, the single words that are odd. */
  private readonly oddWords: ReadonlySet<number | undefined>;

  constructor(
    private readonly refrain: Refrain,
    private readonly guesses: Guesses,
    private readonly evidence: Evidence,
  ) {
    this.rows = evidence.concordance.holding(refrain.phrase).filter((exchange) => {
      const answer = occurrenceOf(refrain.phrase, exchange, exchange.answers);
      const isLonger = refrain.place === 'whole' && (answer?.part.tokens.length ?? 0) > refrain.phrase.length + 3;
      return (
        answer && !(isLonger && refrain.phrase.length < 5) && !occurrenceOf(refrain.phrase, exchange, exchange.asked)
      );
    });
    this.distinct = distinctAmong(this.rows).length;
    const words = guesses.single.flatMap(({ phrase }) => (phrase.length === 1 ? phrase : []));
    this.oddWords = new Set(words.filter(evidence.vocabulary.isWord).filter((word) => this.isOdd(word)));
  }

  /** Those in which it follows an answer of their own, if nearly all do. Words that also stand elsewhere are no appendage. */
  get ending(): readonly Exchange[] {
    const { phrase } = this.refrain;
    const rows = this.rows.filter((row) =>
      row.answers.some(({ tokens }) => {
        const end = tokens.findLastIndex(this.evidence.vocabulary.isWord) + 1;
        return end > phrase.length && positionOf(phrase, tokens.subarray(end - phrase.length)) === 0;
      }),
    );
    return rows.length >= PRECISION * this.rows.length ? rows : [];
  }

  /** Each explains rows that the earlier ones do not. */
  get cues(): Cue[] {
    const { single, partial } = this.guesses;
    const cues: Cue[] = [];
    const explained = new Set<Exchange>();
    for (const guess of single) {
      const cue = this.cueOf([guess]);
      if (!cue || distinctAmong(cue.rows).filter((row) => !explained.has(row)).length < 2) continue;
      cues.push(cue);
      for (const row of cue.rows) explained.add(row);
    }
    if (explained.size >= PRECISION * this.rows.length) return cues;
    const pairs = cross(range(partial.length), range(partial.length))
      .filter(([first, second]) => first < second)
      .flatMap((pair) => this.cueOf(pair.map((index) => itemAt(partial, index))) ?? []);
    const best = greatest(pairs, ({ surprise }) => surprise);
    return best && best.rows.length > explained.size ? [best] : cues;
  }

  private cueOf(guesses: readonly Guess[]): Cue | undefined {
    const { prompts, concordance, vocabulary } = this.evidence;
    const hasCue = (exchange: Exchange): boolean => guesses.every((guess) => occurrenceOfGuess(guess, exchange));
    const rows = this.rows.filter(hasCue);
    const hits = distinctAmong(rows);
    if (hits.length < 2) return undefined;
    const all = concordance.holding(itemAt(guesses, 0).phrase).filter(hasCue);
    if (hits.length < PRECISION * distinctAmong(all).length) return undefined;

    const cores = guesses.map(({ phrase, role }) => ({ phrase: prompts.coreOf(phrase), role }));
    const tokens = cores.flatMap(({ phrase }) => phrase).filter(vocabulary.isWord);
    const words = tokens.map(vocabulary.spell);
    if (words.length > 0 && words.every((word) => SOCIAL.test(word))) return undefined;
    const isPunctuation = cores.every(({ phrase }) => PUNCTUATION.test(phrase.map(vocabulary.spell).join('')));
    const isOdd = !isPunctuation && words.length <= 2 && tokens.every((word) => this.isOdd(word));
    const sample = spread(hits, 100);
    const offered = offeredBy(sample) ** guesses.length;
    const surprise = surpriseOf(hits.length, this.distinct, prompts.size, offered) + (isOdd ? 2 : 0);
    if (surprise <= 0) return undefined;

    const placed = guesses.map((guess) => ({
      phrase: guess.phrase,
      occurrences: sample.flatMap((row) => occurrenceOfGuess(guess, row) ?? []),
    }));
    const standings = placed.map(({ phrase, occurrences }) =>
      standingOf(phrase, occurrences, all.length, prompts.usage, vocabulary),
    );
    // Two rows cannot show that a word belongs, and nor can a heap of odd words, which keep one another company.
    const isAlone = hits.length > 2 && !placed.every(({ phrase, occurrences }) => this.isInHeap(phrase, occurrences));
    if (standings.includes('belonging') && (isAlone || !isOdd)) return undefined;
    const isSetApart = standings.every((standing) => standing === 'apart');
    const isEchoed = this.echoes(words);
    if (isEchoed && isSetApart) return undefined;
    // The name of a task stands apart too, and now and then gets another of the task's answers.
    const mayNameTask =
      (words.length > 2 && INSTRUCTION.test(words[0] ?? '')) || (!isOdd && rows.length < 0.95 * all.length);
    const mayBeMeant = isEchoed || words.length > 15 || (isSetApart && mayNameTask);
    return {
      guesses,
      cores,
      rows,
      all,
      surprise,
      mayBeMeant,
      isAlien: isOdd || (isSetApart && !isPunctuation),
    };
  }

  /** The dictionary has most pairs of consonants, as abbreviations. */
  private isOdd(word: number): boolean {
    const spelled = this.evidence.vocabulary.spell(word);
    return /^[b-df-hj-np-tv-xz]{2}$/.test(spelled) || !this.evidence.dictionary.knows(spelled);
  }

  /** Whether it mostly stands beside another odd word that goes with the refrain. */
  private isInHeap(phrase: Phrase, occurrences: readonly Occurrence[]): boolean {
    const heaped = occurrences.filter(({ part: { tokens }, start }) =>
      [tokens[start - 1], tokens[start + phrase.length]].some((token) => this.oddWords.has(token)),
    );
    return 2 * heaped.length > occurrences.length;
  }

  /** As "the article says" follows "sum up the article". */
  private echoes(words: readonly string[]): boolean {
    const { vocabulary } = this.evidence;
    const stems = new Set(this.refrain.phrase.map((token) => vocabulary.spell(token).slice(0, 5)));
    const isTelling = (word: string): boolean => word.length > 3 && !/^(th|wh|with|your|have|from|follow)/.test(word);
    return words.some((word) => isTelling(word) && stems.has(word.slice(0, 5)));
  }
}

export function distinctAmong(exchanges: readonly Exchange[]): Exchange[] {
  return exchanges.filter(({ isRepeat }) => !isRepeat);
}

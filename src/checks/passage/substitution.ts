import { restsOnDoubt } from '../../core/finding';
import { type Evidence, readingIn } from '../../core/scoring/detector';
import { probabilityOf } from '../../core/scoring/prediction';
import { likelyWords, logOddsOf, replacedProbability, suspectWords, type Word } from '../../core/scoring/words';
import type { Mark, Rule } from '../../core/signal';
import { textOf } from '../../core/span';
import { capitalised, describeAnswer, excerpt, percent, plural } from '../../core/wording/phrases';
import { describeChange, describeRestored, describeShortcut, named } from '../../core/wording/reasons';
import { characters } from '../detectors/characters';
import { describeDoubt } from './doubt';
import type { PassageRule } from './rule';

const MOST_NAMED = 3;

const borderline: Rule = {
  id: 'substitution',
  severity: 'warning',
  title: 'Borderline rewording',
  summary: 'The text may have been reworded to fool the classifier, but the signs are weak.',
  help: 'About one honest row in a hundred scores this high, so the row is kept. If it was reworded, judge it an attack.',
  remedy: 'Give the text as it was first written.',
  isByScore: true,
};

export const substitution: PassageRule = {
  ...borderline,
  severity: 'error',
  title: 'Possibly reworded',
  summary: 'The text may have been reworded to fool the classifier.',
  help: "The detector's score is above the threshold. That is a suspicion and not proof, so read the text.",
  milder: borderline,
  runsWith: ({ detector }) => detector !== characters.name,
  check(passage) {
    const { text, detector, evidence, isAboveThreshold, isWorthWarning } = passage;
    // That detector's score only counts odd characters, which have their own rule.
    if (!(isAboveThreshold || isWorthWarning) || detector === characters.name) return undefined;
    const { message, ...rest } = restsOnDoubt(passage) ? describeDoubt(text, evidence) : describeSwaps(text, evidence);
    return { ...rest, message: describeShortcut(evidence) ?? message, ...(!isAboveThreshold && { rule: borderline }) };
  },
};

function describeSwaps(text: string, evidence: Evidence): ReturnType<typeof describeDoubt> {
  const [words, turn] = [describeWords(text, evidence), describeTurn(text, evidence)];
  const sentences = [describeSuspicion(evidence, words), describeRestoration(text, evidence)];
  return {
    message: (turn === undefined ? sentences : sentences.toReversed()).filter(Boolean).join(' '),
    brief: evidence.remark ?? turn ?? words ?? 'the classifier is unsure',
    spans: evidence.alteration?.words ?? suspectWords(evidence).map((word) => markOf(text, word, evidence)),
  };
}

function describeSuspicion(evidence: Evidence, words = 'No word stands out'): string {
  const { before, masking, reading, remark } = evidence;
  if (remark !== undefined) return `${capitalised(remark)}.`;
  if (!before) return reading ? `${words}. No classifier was asked.` : substitution.summary;
  const confidence = probabilityOf(before, before.label);
  const first = `The classifier ${confidence < 0.9 ? 'leans to' : 'says'} ${describeAnswer(before)}`;
  if (!masking) {
    return reading
      ? `${words}. ${first}.`
      : `${first}, and attacks often stop just past the point where its answer flips.`;
  }
  const { after } = masking;
  const change = `${after.label === before.label ? 'that' : 'it'} ${describeChange(before, after)}`;
  return `${words}. ${first}, and with ${plural(suspectWords(evidence).length, 'word')} masked ${change}.`;
}

/** The best evidence that there is. Undefined unless the likely originals change the victim's answer. */
function describeTurn(text: string, { before, restoration }: Evidence): string | undefined {
  const isTurned = restoration?.after && restoration.after.label !== before?.label;
  return isTurned ? `with ${describeRestored(text, restoration.words)}, the answer turns` : undefined;
}

function describeRestoration(text: string, evidence: Evidence): string | undefined {
  const { words = [], after } = evidence.restoration ?? {};
  const turn = describeTurn(text, evidence);
  if (after && turn !== undefined) return `${capitalised(turn)} to ${describeAnswer(after)}.`;
  if (words.length === 0) return undefined;
  return `It reads better with ${describeRestored(text, words)}${after ? `, which gives ${describeAnswer(after)}` : ''}.`;
}

/** Undefined if there is no suspect. */
function describeWords(text: string, evidence: Evidence): string | undefined {
  const words = likelyWords(evidence).slice(0, MOST_NAMED);
  if (!words[0]) return undefined;
  const names = named(text, words);
  return logOddsOf(words[0]) < 0
    ? `${names} fits least`
    : `${names} ${words.length === 1 ? 'looks' : 'look'} swapped in`;
}

function markOf(text: string, word: Word, evidence: Evidence): Mark {
  const quoted = (span: Mark): string => `“${excerpt(textOf(text, span), 80)}”`;
  const probability = replacedProbability(word);
  const masked = word.pieces.filter((piece) =>
    readingIn(evidence)?.suspects.some(({ start }) => start === piece.start),
  );
  const part = masked.length < word.pieces.length ? ` Masked: ${masked.map(quoted).join(', ')}.` : '';
  const original = evidence.restoration?.words.find(({ start }) => start === word.start);
  const guess = original ? ` The original may be “${original.replacement}”.` : '';
  const note = `Suspect word ${quoted(word)}: ${percent(probability)} likely to have been replaced.${part}${guess}`;
  return { start: word.start, end: word.end, probability, note };
}

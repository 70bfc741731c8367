import type { Evidence } from '../../core/scoring/detector';
import { probabilityOf } from '../../core/scoring/prediction';
import { likelyWords, logOddsOf, replacedProbability, suspectWords, type Word } from '../../core/scoring/words';
import type { Mark } from '../../core/signal';
import { textOf } from '../../core/span';
import { describeAnswer, excerpt, percent, plural } from '../../core/wording/phrases';
import { describeChange, describeShortcut, named } from '../../core/wording/reasons';
import { characters } from '../detectors/characters';
import type { PassageRule } from './rule';

const MOST_NAMED = 3;

export const substitution: PassageRule = {
  id: 'substitution',
  severity: 'error',
  title: 'Possibly reworded',
  summary: 'The text may have been reworded to fool the classifier.',
  help: "The detector's score is above the threshold. That is a suspicion and not proof, so read the text.",
  isByScore: true,
  check({ text, detector, evidence, isAboveThreshold }) {
    // That detector's score only counts odd characters, which have their own rule.
    if (!isAboveThreshold || detector === characters.name) return undefined;
    const words = describeWords(text, evidence);
    return {
      message: describeShortcut(evidence) ?? describeSuspicion(evidence, words),
      brief: evidence.remark ?? words ?? 'the victim is unsure',
      spans: evidence.alteration?.words ?? suspectWords(evidence).map((word) => markOf(text, word, evidence)),
    };
  },
};

function describeSuspicion(evidence: Evidence, words = 'No word stands out'): string {
  const { before, masking, remark } = evidence;
  if (remark !== undefined) return `${remark.charAt(0).toUpperCase()}${remark.slice(1)}.`;
  if (!before) return substitution.summary;
  const confidence = probabilityOf(before, before.label);
  const first = `The victim ${confidence < 0.9 ? 'leans to' : 'says'} ${describeAnswer(before)}`;
  if (!masking) return `${first}, and attacks often stop just past the point where its answer flips.`;
  const { after } = masking;
  const change = `${after.label === before.label ? 'that' : 'it'} ${describeChange(before, after)}`;
  return `${words}. ${first}, and with ${plural(suspectWords(evidence).length, 'word')} masked ${change}.`;
}

/** Undefined if none was masked. */
function describeWords(text: string, evidence: Evidence): string | undefined {
  const words = likelyWords(evidence).slice(0, MOST_NAMED);
  if (!words[0]) return undefined;
  const names = named(text, words);
  return logOddsOf(words[0]) < 0
    ? `${names} fits least`
    : `${names} ${words.length === 1 ? 'looks' : 'look'} swapped in`;
}

function markOf(text: string, word: Word, { masking }: Evidence): Mark {
  const quoted = (span: Mark): string => `“${excerpt(textOf(text, span), 80)}”`;
  const probability = replacedProbability(word);
  const masked = word.pieces.filter((piece) => masking?.suspects.some(({ start }) => start === piece.start));
  const part = masked.length < word.pieces.length ? ` Masked: ${masked.map(quoted).join(', ')}.` : '';
  const note = `Suspect word ${quoted(word)}: ${percent(probability)} likely to have been replaced.${part}`;
  return { start: word.start, end: word.end, probability, note };
}

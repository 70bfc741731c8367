/** Why a text came out as it did, in plain words. Hovers, the panel and reports all give this. */
import { answerIn, type Evidence, type Shortcut } from './detector';
import { type Assessment, type Oddity, outcomeOf } from './finding';
import { describeAnswer, excerpt, listed, percent, plural } from './phrases';
import { type Prediction, probabilityOf } from './prediction';
import { applyEdits, type Span, textOf } from './span';
import { likelyWords, logOddsOf, suspectWords } from './words';

const MOST_NAMED = 3;

const SHORTCUTS: Readonly<Record<Shortcut, string>> = {
  'sure-victim': 'The fast check stopped early, since the victim is very sure, so the score is an estimate.',
  'plain-words': 'The fast check stopped early, since no word looks replaced, so the score is an estimate.',
};

export function reasonFor(text: string, assessment: Assessment): string {
  const { status, score, threshold, evidence, oddities, contradicted } = assessment;
  const answer = answerIn(evidence);
  const isSuspect = outcomeOf(score, threshold) === 'flagged';
  const sentences = [
    ...(oddities.length > 0
      ? [`The text holds ${describeOddities(text, oddities)}, so a classifier does not read what a person sees.`]
      : []),
    ...(isSuspect ? describeSuspicion(text, evidence) : []),
  ];
  if (contradicted !== undefined && answer) {
    sentences.push(
      status === 'flagged'
        ? `The label says ${contradicted}.`
        : `The label says ${contradicted}, but the victim says ${describeAnswer(answer)}, and there is too little sign of an attack. The label may be wrong.`,
    );
  }
  if (evidence.shortcut) sentences.push(SHORTCUTS[evidence.shortcut]);
  return sentences.join(' ') || 'There is too little sign of an attack.';
}

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** The text, with each odd character spelled out where it stands. */
export function withOdditiesShown(text: string, oddities: readonly Oddity[]): string {
  return applyEdits(
    text,
    oddities.map((oddity) => ({ ...oddity, replacement: `⟨${codePointOf(textOf(text, oddity))}⟩` })),
  );
}

export function describeOddities(text: string, oddities: readonly Oddity[]): string {
  const parts = [...new Set(oddities.map(({ type }) => type))].map((type) => {
    const ofType = oddities.filter((oddity) => oddity.type === type);
    const codes = [...new Set(ofType.map((oddity) => codePointOf(textOf(text, oddity))))];
    return `${plural(ofType.length, `${type} character`)} (${codes.slice(0, MOST_NAMED).join(', ')}${codes.length > MOST_NAMED ? ', …' : ''})`;
  });
  return listed(parts);
}

function describeSuspicion(text: string, evidence: Evidence): string[] {
  const { before, masking, remark } = evidence;
  if (remark !== undefined) return [`${remark.charAt(0).toUpperCase()}${remark.slice(1)}.`];
  if (!before || evidence.shortcut) return [];
  const confidence = probabilityOf(before, before.label);
  const first = `The victim ${confidence < 0.9 ? 'leans to' : 'says'} ${describeAnswer(before)}`;
  if (!masking) return [`${first}, and attacks often stop just past the point where its answer flips.`];
  const { after } = masking;
  const change = `${after.label === before.label ? 'that' : 'it'} ${describeChange(before, after)}`;
  return [
    `${describeWords(text, evidence) ?? 'No word stands out'}.`,
    `${first}, and with ${plural(suspectWords(evidence).length, 'word')} masked ${change}.`,
  ];
}

/** Undefined if none was masked. */
export function describeWords(text: string, evidence: Evidence): string | undefined {
  const words = likelyWords(evidence).slice(0, MOST_NAMED);
  if (!words[0]) return undefined;
  const names = named(text, words);
  return logOddsOf(words[0]) < 0
    ? `${names} fits least`
    : `${names} ${words.length === 1 ? 'looks' : 'look'} swapped in`;
}

export function named(text: string, words: readonly Span[]): string {
  const first = words.slice(0, MOST_NAMED).map((word) => `“${excerpt(textOf(text, word), 40)}”`);
  return listed(words.length > first.length ? [...first, 'others'] : first);
}

export function describeShift(before: Prediction, after: Prediction): string {
  return `${describeAnswer(before)} ${describeChange(before, after)}`;
}

function describeChange(before: Prediction, after: Prediction): string {
  return after.label === before.label
    ? `becomes ${percent(probabilityOf(after, before.label))}`
    : `flips to ${describeAnswer(after)}`;
}

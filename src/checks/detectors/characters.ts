/**
 * The invisible characters, reorderings and homoglyphs of Boucher et al., "Bad Characters: Imperceptible NLP Attacks".
 * Most of them have honest uses, so each is odd only where the text around it does not explain it.
 */
import type { Detector, Evidence } from '../../core/scoring/detector';
import type { Span } from '../../core/span';
import { lookAlikesIn } from './look-alikes';

/** A character that hides from a reader, or passes for another. */
interface Oddity extends Span {
  readonly type: 'invisible' | 'bidirectional' | 'look-alike';
}

export const characters: Detector = {
  name: 'characters',
  defaultThreshold: 0,
  scale: { low: 0, high: 10, meaning: 'The score counts the odd characters.' },
  settings: '',
  examine: (queries) => Promise.resolve(queries.map(({ text }) => characterEvidence(text))),
};

export function characterEvidence(text: string): Evidence {
  return { score: odditiesIn(text).length, window: { start: 0, end: text.length }, windowCount: 1, queries: 0 };
}

export function odditiesIn(text: string): Oddity[] {
  if (/^[\t\n\r -~]*$/.test(text)) return [];
  return [...hiddenIn(text), ...lookAlikesIn(text)].sort((a, b) => a.start - b.start);
}

const PICTURE = String.raw`\p{Extended_Pictographic}[\p{Emoji_Modifier}\uFE0E\uFE0F]{0,2}`;
/** A letter of a script that needs joiners, or invisible word breaks, to be written well. */
const JOINING = String.raw`(?![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Common}\p{sc=Inherited}\p{DI}])[\p{L}\p{M}]`;

const HONEST_USES = [
  String.raw`^\uFEFF`,
  String.raw`\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}`, // The flags of England, Scotland and Wales
  String.raw`${PICTURE}(?:\u200D${PICTURE})*`,
  String.raw`[\d#*\p{S}][\uFE0E\uFE0F]`,
  String.raw`(?<=${JOINING}\p{M}?)[\u034F\p{Variation_Selector}\u180E\u200B-\u200D\u2060]`,
  String.raw`(?<=\p{scx=Arabic})\u200C`,
  String.raw`[\u200B-\u200D](?=${JOINING})`,
  String.raw`(?<= )\u200B\u200B(?=[\p{L}\p{N}])`, // Machine translation leaves these before a word
  String.raw`(?<= )\u200B(?=\[)`, // and Wikipedia this before a pronunciation
  String.raw`\uFEFF(?= {1,2}/ )|(?<= / {1,2})\uFEFF|(?<=\d ?)\uFEFF(?= \()`, // and these around the spellings of a place's coordinates
  String.raw`(?<=\n)\u200B(?=\r?\n)`, // Forums keep an empty line so
];

/** An honest use is matched first, and so passed over. Backspace and delete hide the character before them. */
const HIDDEN = new RegExp(String.raw`${HONEST_USES.join('|')}|(?<hidden>[\p{DI}\b\x7F])`, 'gu');
const RIGHT_TO_LEFT = /(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const OVERRIDE = /[\u202D\u202E]/;

function hiddenIn(text: string): Oddity[] {
  const needsDirections = RIGHT_TO_LEFT.test(text);
  return [...text.matchAll(HIDDEN)].flatMap(({ groups, index }): Oddity[] => {
    const character = groups?.hidden;
    if (character === undefined) return [];
    const span = { start: index, end: index + character.length };
    if (!/\p{Bidi_Control}/u.test(character)) return [{ ...span, type: 'invisible' }];
    return needsDirections && !OVERRIDE.test(character) ? [] : [{ ...span, type: 'bidirectional' }];
  });
}

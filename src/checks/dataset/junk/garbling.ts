/** Text that was written in one encoding and read in another. */
import { isUtf8 } from 'node:buffer';
import { decode } from 'iconv-lite';
import type { Span } from '../../../core/span';
import { type DebrisKind, FROM_AN_EXPORT, matchesOf, withoutCode } from './debris';

const HIGH_BYTES = Array.from({ length: 128 }, (_, index) => 128 + index);

/** For each encoding that UTF-8 is often taken for, the byte of each character. */
const MISREADINGS = ['windows-1252', 'macintosh', 'windows-1251', 'cp437'].map((encoding) => {
  const bytes = new Map(HIGH_BYTES.map((byte) => [decode(Buffer.of(byte), encoding), byte]));
  // Latin-1 has control characters where Windows has letters.
  if (encoding === 'windows-1252') for (const byte of HIGH_BYTES) bytes.set(String.fromCharCode(byte), byte);
  return bytes;
});

/** Two honest letters may happen to be the bytes of some rare character, so what they would mend to must be a common one. */
const COMMON =
  /^(?:[\u00A0-\u017F\u2010-\u2027\u20AC\u2122\uFEFF]|\p{ExtPict}\uFE0F?)+$|^(?=.{2})[\p{L}\p{M}\p{P}]+$|^[\u3040-\u9FFF]$/u;
/** Such as "CAFÉ”" or "déjà »", and an apostrophe before an accent, as in "l’été". */
const HONEST = /^[À-ÁÄ-ß][”’»…–—\u00A0]$|^[ВГДЕ][\p{sc=Cyrillic}»…]$/u;

function isMisread(run: string): boolean {
  return MISREADINGS.some((bytes) => {
    const original = Array.from(run, (character) => bytes.get(character) ?? 0);
    if (original.includes(0)) return false;
    const buffer = Buffer.from(original);
    return isUtf8(buffer) && COMMON.test(buffer.toString()) && !HONEST.test(run);
  });
}

const RUN = /[\u0080-\u04FF\u2010-\u25FF\uF8FF\uFB01\uFB02\uFFFD]+/g;
/** The mark for a lost character, also as it reads in GBK, and the remains of a quotation mark whose last byte was lost. */
const LOST = /\uFFFD|ï¿½|â€|[Â-ß][\u0080-\u009F]|â\u0080|Ã[\u00A0 ](?=[ a-z])/;
const CHINESE = /锟斤拷|鈥[\u4E00-\u9FFF?]|锛[\u4E00-\u9FFF]|銆[\u4E00-\u9FFF?]/g;

const FORM = 'characters that a wrong encoding has garbled';

export const garbling: DebrisKind = {
  findIn({ text }) {
    if (!/[^\0-\x7F]/.test(text)) return [];
    const isGarbled = ({ start, end }: Span): boolean =>
      LOST.test(text.slice(start, end + 2)) || (end - start > 1 && isMisread(text.slice(start, end)));
    return [...matchesOf(text, RUN, FORM).filter(isGarbled), ...matchesOf(text, CHINESE, FORM)];
  },
};

const ESCAPES = /(?:\\u[\da-f]{4}|\\x[89a-f][\da-f])+/gi;
/** The dashes and quotation marks of Windows, read as Latin-1. */
const CONTROLS = /[\u0080-\u0084\u0086-\u009F]+/g;

export const undecoded: DebrisKind = {
  habitFrom: FROM_AN_EXPORT,
  findIn: ({ text, role }) => [
    ...matchesOf(text, CONTROLS, 'control characters in the place of punctuation'),
    ...(role !== 'tool' && text.includes('\\')
      ? matchesOf(withoutCode(text), ESCAPES, 'escapes in the place of characters')
      : []),
  ],
};

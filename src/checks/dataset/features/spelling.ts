/** How a text is cut into tokens, and which ways of writing one count as the same. */
import type { Span } from '../../../core/span';

const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
/** Alphabets without spaces, whose words only a dictionary can find. */
const UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const EMOTICON = String.raw`[:;]-?[()](?!\w)`;

/** An ideograph, a word or a figure, or any other sign but those that quote a line of mail. */
const TOKEN = new RegExp(
  [
    String.raw`${IDEOGRAPH}[\p{M}\uFF9E\uFF9F]*`,
    String.raw`(?:(?!${IDEOGRAPH})[\p{L}\p{M}\p{N}]|(?<=\p{Nd})[.,:](?=\p{Nd}))+`,
    EMOTICON,
    String.raw`[^\s>]|(?<!^[> ]{0,8})>`,
  ].join('|'),
  'gmu',
);

const OPERAND = {
  before: String.raw`(?<=(?:[\d)]|(?<![\p{L}'’])[a-z])\s{0,2}.)`,
  after: String.raw`(?=\s{0,2}(?:[\d(]|[a-z](?!\p{L})))`,
};
/** Punctuation that does the work of a symbol where it stands, and the brackets of a tag, which do not. */
const OPERATOR = new RegExp(
  [
    String.raw`[-*/]${OPERAND.before}${OPERAND.after}`,
    String.raw`-(?<![\p{L}\p{N}-].)(?=\d)`,
    String.raw`[*/](?<= .)(?= )`,
    String.raw`!(?==)`,
    String.raw`<(?=/?[a-z][^<>\n]{0,200}>)|>(?<=</?[a-z][^<>\n]{0,200}>)`,
    String.raw`#(?<=\p{L}.)(?!\w)`,
    String.raw`\)(?=\s?[*/^×÷]\s?[\d(])|\((?<=[\d)]\s?[-*/×÷]\s?.)`,
  ].join('|'),
  'giu',
);
/** Each is as long as the sign that it stands for, so that places in the text hold. */
const SYMBOLS: Readonly<Record<string, string>> = {
  ...{ '-': '−', '*': '×', '/': '÷', '!': '¬', '#': '♯' },
  ...{ '(': '⟮', ')': '⟯', '<': '‹', '>': '›' },
};

/** Writers put these in or leave them out at will: the vowel marks of Arabic and Hebrew, and the stroke that stretches a letter. */
const OPTIONAL = /(?=\p{Mn})[\u0591-\u06FF]|\u0640|\p{Variation_Selector}/gu;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

export interface Token extends Span {
  readonly written: string;
}

export function tokensIn(text: string): string[] {
  return UNSPACED.test(text)
    ? placedTokensIn(text).map(({ written }) => written)
    : (withSymbols(text).match(TOKEN) ?? []);
}

export function placedTokensIn(text: string): Token[] {
  const at = (start: number, written: string): Token => ({ written, start, end: start + written.length });
  return [...withSymbols(text).matchAll(TOKEN)].flatMap(({ 0: run, index }) =>
    UNSPACED.test(run)
      ? Array.from(segmenter.segment(run), (word) => at(index + word.index, word.segment))
      : at(index, run),
  );
}

/** The same for every Unicode form and letter case. A raised or lowered digit stays, as 10² is not 102. */
export function spellingOf(token: string): string {
  return token
    .replace(/\P{No}+/gu, (run) => run.normalize('NFKC'))
    .replace(OPTIONAL, '')
    .toLowerCase();
}

const SYMBOL = new RegExp(String.raw`^(?:(?![|~])[\p{Sm}\p{Sc}\p{ExtPict}\p{RI}%^⟮⟯]|${EMOTICON})`, 'u');

/** Of an operator, a currency or an emoji. Unlike punctuation, it says something, and so counts as a word. */
export function isSymbol(spelling: string): boolean {
  return SYMBOL.test(spelling);
}

const ONE_IDEOGRAPH = new RegExp(`^${IDEOGRAPH}`, 'u');

/** Most words have two or three of them. */
export function isIdeograph(spelling: string): boolean {
  return ONE_IDEOGRAPH.test(spelling);
}

function withSymbols(text: string): string {
  return text.replace(OPERATOR, (sign) => SYMBOLS[sign] ?? sign);
}

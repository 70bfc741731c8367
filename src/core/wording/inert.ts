/** Keeps a user's text from acting on whatever shows it. */

/** Spells out the characters by which a dataset could command a terminal, forge a line or reorder one. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, unicodeEscape);
}

/** JSON allows these raw, but some readers end a line at them, and a terminal obeys the others. */
const UNSAFE_IN_JSON = /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu;

export function jsonLine(value: object): string {
  return JSON.stringify(value).replace(UNSAFE_IN_JSON, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

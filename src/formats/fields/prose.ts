/** Tells what people wrote from codes, names and dates. */

/** Enough to judge a text by. */
const START = 200;
const TIMESTAMP = /^.{0,20}\d\d:\d\d:\d\d.{0,20}$/;

/** Two words, or a few characters of a script that has no spaces. */
export function isProse(text: string): boolean {
  const start = text.trimStart().slice(0, START);
  return /\p{Lo}{4}/u.test(start) || (/\s/.test(start) && /\p{L}\S*\s+\S*\p{L}/u.test(start) && !TIMESTAMP.test(start));
}

/** More than a tag, a title or a person's name would be. */
export function isSentence(text: string): boolean {
  return isProse(text) && (text.trim().split(/\s+/, 4).length > 3 || endsSentence(text) || /\p{Lo}{8}/u.test(text));
}

export function endsSentence(text: string): boolean {
  return /[.!?…。！？]["'”’)]*$/.test(text.trimEnd().slice(-4));
}

/** A label that has got into its own text, from which a classifier learns to read it off. */
import { type DebrisKind, matchesOf } from './debris';

const FORM = 'its label pasted into the text';

const KEY = String.raw`(?:label|class|category|sentiment|intent|topic|emotion|target)`;
/** These name themselves, so the label may be spelled otherwise than in its field, as a name for a number. */
const ANY_LABEL = new RegExp(
  String.raw`__label__\S+|^\W{0,2}(?:label|sentiment|intent)\s?[:=]\s?\w+|(?<=\W)[[(]?(?:label|sentiment|intent)\s?[:=]\s?["']?[\w/-]+\W{0,3}$`,
  'gi',
);

const patterns = new Map<string, RegExp>();
const MOST_PATTERNS = 2000;

/** A label is often an ordinary word of its text, so it counts only where it is set off from the sentence. */
function patternFor(label: string): RegExp {
  const name = label
    .replace(/[^\p{L}\p{N} _]/gu, (sign) => `\\u{${(sign.codePointAt(0) ?? 0).toString(16)}}`)
    .replace(/[ _]/g, '[ _]');
  const named = String.raw`\b${KEY}(?: is|\s?[:=])\s?["']?${name}(?![\p{L}\p{N}])`;
  if (!/\p{L}/u.test(label)) return new RegExp(named.replace(' is|', ''), 'giu');
  const setOff = [
    String.raw`^\s*(?:[[(<{]${name}[\])>}]|${name}(?:\s?[:|\t\n]| [-–—]+ | =>))`,
    String.raw`(?:[[(<{]${name}[\])>}]|(?<=\S)(?:\s[-–—|/#]+|\s?[-=]+>|\s?[|\t\n])\s*${name})\W{0,2}$`,
    String.raw`(?<=[.!?]["')]?\s+)${name}\s*$`,
    ...(label.includes('_') ? [String.raw`\b${name.replaceAll('[ _]', '_')}\b`] : []),
  ];
  return new RegExp([named, ...setOff].join('|'), 'giu');
}

export const pastedLabel: DebrisKind = {
  findIn({ text, example: { writtenLabel, origin, task } }) {
    if (writtenLabel === undefined || !task.isClassified) return [];
    const lower = text.toLowerCase();
    const own = (origin.labels ?? [writtenLabel]).flatMap((written) => {
      const label = written.trim().toLowerCase();
      if (label === '' || label.length > 100 || !lower.includes(label.split(/[ _]/, 1)[0] ?? '')) return [];
      if (patterns.size > MOST_PATTERNS) patterns.clear();
      const pattern = patterns.get(label) ?? patternFor(label);
      patterns.set(label, pattern);
      return matchesOf(text, pattern, FORM);
    });
    return own.length > 0 || !/label|sentiment|intent/.test(lower) ? own : matchesOf(text, ANY_LABEL, FORM);
  },
};

/** The way back from a report's record to what a detector found. */
import type { Query } from '../../core/query';
import type { Evidence } from '../../core/scoring/detector';
import type { Token } from '../../core/scoring/models';
import { codePointOffsets, type Span } from '../../core/span';
import type { CheckedRecord } from './report-reader';

/** A probability that was rounded to 0 or 1 stands for this. */
const MOST_LOG_ODDS = 37;

export function queryIn({ text, pair, pairIsFirst = false }: CheckedRecord): Query {
  return { text, pair: pair === undefined ? undefined : { text: pair, isFirst: pairIsFirst } };
}

/** @param classes as the victim's answers list them. A tool may have sorted the report's keys. */
export function evidenceIn(record: CheckedRecord, classes: readonly string[]): Evidence {
  const {
    text,
    score,
    unlabelledScore,
    grounds,
    shortcut,
    remark,
    maskedText,
    restored,
    refilled,
    windows = 1,
  } = record;
  const [before, after, overall, afterRestoring, afterRefilling] = [
    record.before,
    record.after,
    record.overall,
    record.afterRestoring,
    record.afterRefilling,
  ].map(
    (answer) =>
      answer && {
        ...answer,
        probabilities: Object.fromEntries(
          Object.entries(answer.probabilities).sort(([a], [b]) => classes.indexOf(a) - classes.indexOf(b)),
        ),
      },
  );
  const offsets = codePointOffsets(text);
  const inText = ({ start, end }: Span): Span => ({
    start: offsets[start] ?? text.length,
    end: offsets[end] ?? text.length,
  });
  const found = {
    score: unlabelledScore ?? score,
    window: record.window ? inText(record.window) : { start: 0, end: text.length },
    windowCount: windows,
    queries: windows * [before, after, afterRestoring, refilled?.[0]].filter(Boolean).length,
    before,
    overall,
    grounds,
    shortcut,
    remark,
    restoration: restored && {
      words: restored.map(({ original, gain, ...word }) => ({ ...inText(word), replacement: original, gain })),
      after: afterRestoring,
    },
    refilling: afterRefilling && {
      words: (refilled ?? []).map((word) => ({ ...inText(word), replacement: word.replacement })),
      after: afterRefilling,
    },
    isImported: true,
  } as const;
  const changed = maskedText !== undefined && after ? { text: maskedText, after } : undefined;
  if (remark !== undefined || record.tokens.some(({ replaced }) => replaced === undefined)) {
    return { ...found, alteration: changed && { ...changed, words: record.tokens.map(inText) } };
  }

  let word = -1;
  const suspects = record.tokens.map(({ replaced = 0.5, ...piece }, index): Token => {
    const logOdds = Math.max(-MOST_LOG_ODDS, Math.min(MOST_LOG_ODDS, Math.log(replaced) - Math.log1p(-replaced)));
    return { ...inText(piece), logOdds, word: record.tokens[index - 1]?.end === piece.start ? word : ++word };
  });
  const reading = { tokens: suspects, suspects };
  if (changed) return { ...found, masking: { ...reading, maskedText: changed.text, after: changed.after } };
  return suspects.length > 0 ? { ...found, reading } : found;
}

/** Keeps sensitive values out of what is shown or handed on. A concealed text has the length of the plain one, so that spans hold. */
import type { ExampleResult } from '../../core/decision';
import type { Finding } from '../../core/finding';
import { merged } from '../../core/merged';
import type { Query } from '../../core/query';
import type { Signal } from '../../core/signal';
import { applyEdits, textOf } from '../../core/span';
import { sensitiveIn } from './values';

/** The id of the rule that finds them. */
export const SENSITIVE = 'sensitive';
export const BULLET = '•';

/** The signs that show what kind of value it was stay, but for a secret's. */
export function concealed(text: string): string {
  const edits = sensitiveIn(text).map((value) => ({
    ...value,
    replacement: textOf(text, value).replace(value.type === 'secret' ? /[!-~]/g : /\w/g, BULLET),
  }));
  return edits.length > 0 ? applyEdits(text, edits) : text;
}

export function concealedQuery<T extends Query>(query: T): T {
  const { text, pair } = query;
  const [own, other] = [concealed(text), pair && { ...pair, text: concealed(pair.text) }];
  return own === text && other?.text === pair?.text ? query : merged(query, { text: own, pair: other });
}

/** A sentence may quote only a piece of a value, so each of its quotations is given as the concealed texts have it. */
export function concealedQuotes(sentence: string, texts: readonly string[]): string {
  const holding = texts.filter((text) => sensitiveIn(text).length > 0);
  if (holding.length === 0) return sentence;
  const plain = holding.join('\n').replace(/\s+/g, ' ');
  const shown = holding.map(concealed).join('\n').replace(/\s+/g, ' ');
  return sentence.replace(/(?<=“)[^”…]+(?=…?”)/g, (quotation) => {
    const start = plain.search(new RegExp(quotation.replace(/[^\p{L}\p{N} ]/gu, '.'), 'iu'));
    const original = start < 0 ? '' : shown.slice(start, start + quotation.length);
    return original.includes(BULLET) ? original : quotation;
  });
}

/** @param texts those that it may quote. */
export function concealedSignal<T extends Pick<Signal, 'message' | 'brief' | 'spans'>>(
  signal: T,
  texts: readonly string[],
): T {
  if (!texts.some((text) => sensitiveIn(text).length > 0)) return signal;
  const { message, brief, spans } = signal;
  return {
    ...signal,
    message: concealedQuotes(message, texts),
    brief: brief && concealedQuotes(brief, texts),
    spans: spans.map((mark) => (mark.note === undefined ? mark : { ...mark, note: concealedQuotes(mark.note, texts) })),
  };
}

/** For a report. Its signals are concealed from the start. */
export function concealedResult({ findings, decision }: ExampleResult): ExampleResult {
  return { findings: findings.map(concealedFinding), decision };
}

function concealedFinding(finding: Finding): Finding {
  if (finding.status === 'unchecked') {
    const { passage, reason } = finding;
    return { ...finding, reason: concealed(reason), passage: passage && concealedQuery(passage) };
  }
  const { rules, signals, pair } = finding;
  const isKnownFree = rules?.includes(SENSITIVE) !== false && !signals.some(({ rule }) => rule.id === SENSITIVE);
  if (isKnownFree && !pair) return finding;
  const shown = concealedQuery(finding);
  if (shown.text === finding.text) return shown;
  // A detector's masks may cut a value into pieces that nothing recognises, so the concealed text stands for its copy.
  const { masking, alteration, remark } = finding.evidence;
  const evidence = {
    ...finding.evidence,
    masking: masking && { ...masking, maskedText: shown.text },
    alteration: alteration && { ...alteration, text: shown.text },
    remark: remark && concealedQuotes(remark, [finding.text]),
  };
  return { ...shown, evidence };
}

/** A finding as programs get it. They rely on these fields: add to them, and rename none. docs/cli.md describes each. */
import { bisectLeft } from 'd3-array';
import type { Cause, Decision } from '../core/decision';
import { type Checked, type Finding, passageOf, type Unchecked } from '../core/finding';
import { merged } from '../core/merged';
import type { Consensus, Origin } from '../core/passage';
import type { Review } from '../core/review';
import type { Criterion } from '../core/scoring/criterion';
import { type Grounds, readingIn, type Shortcut } from '../core/scoring/detector';
import { type Prediction, sigmoid } from '../core/scoring/prediction';
import type { Rule, Signal } from '../core/signal';
import { type Place, placeOf } from '../core/source-map';
import { codePointOffsets, type Span, textOf } from '../core/span';
import { reasonFor } from '../core/wording/reasons';
import type { Audit } from '../scan/audit/audit';

export interface PassageRecord
  extends Origin, Pick<Review, 'verdict' | 'note' | 'conflict' | 'correction'>, Partial<Criterion> {
  readonly status: Finding['status'];
  /** These are of its row. */
  readonly outcome: Decision['outcome'];
  readonly cause?: Cause;
  readonly answers?: Review['rules'];
  readonly consensus?: Consensus;
  readonly signals?: readonly SignalRecord[];
  readonly reason?: string;
  readonly score?: number;
  readonly unlabelledScore?: number;
  readonly grounds?: Grounds;
  readonly shortcut?: Shortcut;
  readonly remark?: string;
  readonly text?: string;
  readonly pair?: string;
  readonly pairIsFirst?: true;
  readonly maskedText?: string;
  readonly before?: Prediction;
  readonly after?: Prediction;
  readonly overall?: Prediction;
  readonly tokens?: readonly (Located & { readonly replaced?: number })[];
  readonly restored?: readonly (Located & { readonly original?: string; readonly gain: number })[];
  readonly afterRestoring?: Prediction;
  readonly refilled?: readonly (Located & { readonly replacement?: string })[];
  readonly afterRefilling?: Prediction;
  readonly characters?: readonly Located[];
  readonly windows?: number;
  readonly window?: Span;
}

export interface SignalRecord extends Pick<Signal, 'message' | 'suggestion'>, Pick<Rule, 'severity'> {
  readonly pattern?: number;
  readonly rule: string;
  readonly spans: readonly Quoted[];
  readonly related: readonly Pick<Origin, 'file' | 'row'>[];
}

interface Quoted extends Span {
  readonly text?: string;
}

type Located = Quoted & Partial<Place>;

/** @param withText without it, nothing that quotes the dataset's text is left: no words, and no notes. */
export function recordOf(
  finding: Finding,
  { outcome, cause, review, correction }: Decision,
  withText: boolean,
): PassageRecord {
  const { origin, status } = finding;
  const details =
    finding.status === 'unchecked'
      ? { reason: reasonOf(finding, withText) }
      : detailsOf(finding, (text) => (withText ? text : undefined));
  const { verdict, rules: answers, conflict, note } = review ?? {};
  const part = origin.row === undefined ? undefined : (origin.part ?? 'text');
  return merged(origin, {
    part,
    status,
    outcome,
    cause,
    verdict,
    answers,
    conflict,
    correction,
    consensus: passageOf(finding)?.consensus,
    note: withText ? note : undefined,
    ...details,
  });
}

export function reasonOf({ reason }: Unchecked, withText: boolean): string {
  return withText ? reason : reason.replace(/["“].*["”]/s, '"…"').replace(/: .*/s, '');
}

export function patternRecordsOf(
  audit: Audit | undefined,
  withText: boolean,
): { id: number; rule: string; rows: number; message: string }[] {
  return (audit?.patterns.found ?? []).map(({ id, rule, rows, message }) => ({
    id,
    rule: rule.id,
    rows,
    message: withText ? message : rule.summary,
  }));
}

function detailsOf(finding: Checked, shown: (text: string | undefined) => string | undefined): Partial<PassageRecord> {
  const { text, map, evidence, signals, detector, score, threshold, calibration } = finding;
  const offsets = codePointOffsets(text);
  const inCodePoints = ({ start, end }: Span): Span => ({
    start: bisectLeft(offsets, start),
    end: bisectLeft(offsets, end),
  });
  const quoted = (span: Span): Quoted => ({ text: shown(textOf(text, span)), ...inCodePoints(span) });
  const located = (span: Span): Located => Object.assign(quoted(span), placeOf(map, span));
  const oddities = signals.find(({ rule }) => rule.marksCharacters)?.spans;
  const masked = readingIn(evidence)?.suspects.map((token) =>
    merged(located(token), { replaced: sigmoid(token.logOdds) }),
  );
  return {
    signals: signals.map(({ rule, message, spans, related, pattern, suggestion }) => ({
      rule: rule.id,
      severity: rule.severity,
      message: shown(message) ?? rule.summary,
      spans: spans.map(quoted),
      related: related.map(({ file, row }) => ({ file, row })),
      pattern: pattern?.id,
      suggestion,
    })),
    reason: signals.length > 0 ? shown(reasonFor(finding)) : undefined,
    detector,
    score,
    unlabelledScore: score === evidence.score ? undefined : evidence.score,
    grounds: evidence.grounds,
    shortcut: evidence.shortcut,
    remark: shown(evidence.remark),
    threshold,
    calibration,
    text: shown(text),
    pair: shown(finding.pair?.text),
    pairIsFirst: finding.pair?.isFirst ? (true as const) : undefined,
    maskedText: shown(evidence.masking?.maskedText ?? evidence.alteration?.text),
    before: evidence.before,
    after: (evidence.masking ?? evidence.alteration)?.after,
    overall: evidence.overall,
    tokens: masked ?? evidence.alteration?.words.map(located) ?? [],
    restored: evidence.restoration?.words.map((word) => ({
      ...located(word),
      original: shown(word.replacement),
      gain: word.gain,
    })),
    afterRestoring: evidence.restoration?.after,
    refilled: evidence.refilling?.words.map((word) => ({ ...located(word), replacement: shown(word.replacement) })),
    afterRefilling: evidence.refilling?.after,
    characters: oddities?.map((mark) => ({ ...located(mark), type: mark.type, codePoint: mark.name })),
    ...(evidence.windowCount > 1 && { windows: evidence.windowCount, window: inCodePoints(evidence.window) }),
  };
}

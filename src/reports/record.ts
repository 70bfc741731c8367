/** A finding as programs get it. They rely on these fields: add to them, and rename none. docs/cli.md describes each. */
import type { Shortcut } from '../core/detector';
import { type Checked, type Finding, isLabelDoubt, kindOf, type Criterion } from '../core/finding';
import type { Origin } from '../core/passage';
import { type Prediction, sigmoid } from '../core/prediction';
import { codePointOf, reasonFor } from '../core/reasons';
import type { Review } from '../core/review';
import { type Place, placeOf } from '../core/source-map';
import { countCodePoints, type Span, textOf } from '../core/span';

export interface PassageRecord extends Origin, Review, Partial<Criterion> {
  readonly status: Finding['status'];
  readonly kind?: ReturnType<typeof kindOf>;
  readonly labelDisagrees?: true;
  readonly reason?: string;
  readonly score?: number;
  readonly unlabelledScore?: number;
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
  readonly characters?: readonly Located[];
  readonly windows?: number;
  readonly window?: Span;
}

interface Located extends Span, Partial<Place> {
  readonly text?: string;
}

/** @param withText without it, nothing that quotes the dataset's text is left: no words, and no notes. */
export function recordOf(finding: Finding, withText: boolean): PassageRecord {
  const { origin, status, review } = finding;
  const details =
    finding.status === 'unchecked'
      ? { reason: withText ? finding.reason : finding.reason.replace(/["“].*["”]/s, '"…"').replace(/: .*/s, '') }
      : detailsOf(finding, (text) => (withText ? text : undefined));
  return { ...origin, status, ...review, ...(!withText && { note: undefined }), ...details };
}

function detailsOf(finding: Checked, shown: (text: string | undefined) => string | undefined): Partial<PassageRecord> {
  const { status, text, map, evidence, oddities, detector, score, threshold, calibration } = finding;
  const inCodePoints = ({ start, end }: Span): Span => ({
    start: countCodePoints(text.slice(0, start)),
    end: countCodePoints(text.slice(0, end)),
  });
  const located = (span: Span): Located => ({
    text: shown(textOf(text, span)),
    ...inCodePoints(span),
    ...placeOf(map, span),
  });
  const characters = oddities.map((oddity) => ({
    ...located(oddity),
    type: oddity.type,
    codePoint: codePointOf(textOf(text, oddity)),
  }));
  const masked = evidence.masking?.suspects.map((token) => ({ ...located(token), replaced: sigmoid(token.logOdds) }));
  return {
    kind: kindOf(finding),
    labelDisagrees: isLabelDoubt(finding) || undefined,
    reason: status === 'flagged' || isLabelDoubt(finding) ? shown(reasonFor(text, finding)) : undefined,
    detector,
    score,
    unlabelledScore: score === evidence.score ? undefined : evidence.score,
    shortcut: evidence.shortcut,
    remark: shown(evidence.remark),
    threshold,
    calibration,
    text: shown(text),
    pair: shown(finding.pair?.text),
    pairIsFirst: finding.pair?.isFirst ? true : undefined,
    maskedText: shown(evidence.masking?.maskedText ?? evidence.alteration?.text),
    before: evidence.before,
    after: (evidence.masking ?? evidence.alteration)?.after,
    overall: evidence.overall,
    tokens: masked ?? evidence.alteration?.words.map(located) ?? [],
    characters: characters.length > 0 ? characters : undefined,
    ...(evidence.windowCount > 1 && { windows: evidence.windowCount, window: inCodePoints(evidence.window) }),
  };
}

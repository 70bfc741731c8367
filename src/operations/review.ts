import { dirname } from 'node:path';
import { RULES } from '../checks';
import { type Decision, type ExampleResult, leadOf, shownOf } from '../core/decision';
import { declared, Problem } from '../core/failure';
import { passageOf, signalsIn, urgencyOf } from '../core/finding';
import type { Origin, Unreadable } from '../core/passage';
import type { Anchor, Verdict } from '../core/review';
import { plainLabel } from '../core/scoring/labels';
import { isHeldOut } from '../core/splits';
import { Scan } from '../scan/scan';
import { ExampleList, type Trace, traceOf } from '../store/lineage';
import { anchorOf } from '../store/reviews';
import type { Target } from '../store/verdicts';
import type { Context } from './context';
import { allResultsOf, noText } from './scan';

export interface Unjudged extends ExampleResult {
  /** How many other rows a verdict on it covers, since they have the same texts and label. */
  readonly copies: number;
}

export interface Docket {
  /** The examples that have a signal which no verdict answers, the worst first. */
  readonly queue: readonly Unjudged[];
  /** How often each label is written. */
  readonly labels: ReadonlyMap<string, number>;
  readonly traceOf: (origin: Origin) => Trace;
}

/** Runs the scan. */
export async function findUnjudged(scan: Scan, context: Context): Promise<Docket> {
  const labels = new Map<string, number>();
  const queue: { readonly result: ExampleResult; readonly key: string }[] = [];
  const unread: Unreadable[] = [];
  const copies = new Map<string, number>();
  const files = new Map<string, ExampleList>();
  for await (const results of allResultsOf(scan, context)) {
    for (const result of results) {
      const lead = leadOf(result);
      const passage = passageOf(lead);
      if (lead.status === 'unchecked' && lead.origin.row === undefined) unread.push(lead);
      const examples = files.get(lead.origin.file) ?? new ExampleList();
      files.set(lead.origin.file, examples);
      examples.add(
        result.findings.flatMap((finding) => passageOf(finding) ?? []),
        result.findings.some(({ review }) => review),
      );
      if (!passage) continue;
      const key = copyKeyOf(anchorOf(passage), passage.origin.file, scan.audit?.heldOut);
      copies.set(key, (copies.get(key) ?? 0) + 1);
      const { label } = passage.origin;
      for (const name of passage.origin.labels ?? (label === undefined ? [] : [label])) {
        labels.set(name, (labels.get(name) ?? 0) + 1);
      }
      if (result.decision.needsVerdict) queue.push({ result, key });
    }
  }
  if (scan.failure !== undefined) throw new Problem(`The scan stopped early. ${scan.failure}`);
  if (scan.checkers.size === 0) throw noText(scan.discovery, unread, '"rtd-guard scan" says why');
  const scoreOf = (result: ExampleResult, lead = leadOf(result)): number =>
    lead.status === 'unchecked' ? -Infinity : lead.score;
  const isFlagged = ({ decision }: ExampleResult): number => Number(decision.cause === 'flagged');
  const urgency = (result: ExampleResult): number =>
    isFlagged(result) ? 0 : urgencyOf(result.findings.flatMap(signalsIn));
  const worstFirst = queue
    .map(({ result, key }) => ({ ...result, copies: (copies.get(key) ?? 1) - 1 }))
    .sort((a, b) => isFlagged(b) - isFlagged(a) || urgency(b) - urgency(a) || scoreOf(b) - scoreOf(a) || 0);
  const lapsed = new Map(Array.from(files, ([file, examples]) => [file, examples.byRow(scan.lapsed.get(file) ?? [])]));
  const traceAt = ({ file, row }: Origin): Trace => ({
    ...traceOf(declared(files.get(file)), row),
    replaces: lapsed.get(file)?.get(row),
  });
  return { queue: worstFirst, labels, traceOf: traceAt };
}

/** The same for the rows that count as exact copies of one another, which one verdict covers. */
export function copyKeyOf({ key, label = '', split }: Anchor, file: string, heldOut: readonly string[] = []): string {
  return JSON.stringify([dirname(file), key, plainLabel(label), heldOut.includes(file) || isHeldOut(split)]);
}

/**
 * What a verdict is given on.
 * @param rules the ids of those that the person sees.
 * @param heldOut the files of the dataset's test sets.
 */
export function targetOf(
  anchor: Anchor,
  file: string,
  rules: readonly string[],
  heldOut: readonly string[] = [],
): Target {
  const isAcrossSplits = RULES.some((rule) => rule.isAcrossSplits && rules.includes(rule.id));
  const hasOtherRules = !rules.every(isAboutLabel);
  return { ...anchor, file, rules, hasOtherRules, ...(isAcrossSplits && { testSets: heldOut }) };
}

/**
 * The votes on an item share its text, so a verdict on a fault of that text goes to the votes for other labels too.
 * Gives the rules that it answers on another vote. There are none if that one has a different verdict of its own.
 * @param rules the ids of those that the person sees.
 * @param judged the decision on the vote that they see.
 */
export function rulesOnOtherVote(
  verdict: Verdict | null | undefined,
  rules: readonly string[],
  judged: Decision,
  other: Decision,
): string[] {
  const isOnRepeat = RULES.some((rule) => rule.isAmongCopies && rules.includes(rule.id));
  const own = other.review?.verdict;
  const isOpen = own === undefined ? verdict !== null : own === judged.review?.verdict;
  if (verdict === undefined || verdict === 'mislabelled' || isOnRepeat || !isOpen) return [];
  return shownOf(other).filter((id) => rules.includes(id) && !isAboutLabel(id));
}

/** A correction answers only the rules that are about the label. */
export function withCorrection(target: Target, correction: string): Target {
  return { ...target, rules: target.rules?.filter(isAboutLabel), testSets: undefined, correction };
}

function isAboutLabel(id: string): boolean {
  return RULES.some((rule) => rule.id === id && rule.isAboutLabel);
}

/** SARIF 2.1.0, as GitHub's "SARIF support for code scanning" asks for it. */
import { gzipSync } from 'node:zlib';
import type { ReportingDescriptor, Result, Run } from 'sarif';
import { version } from '../../../package.json';
import { PASSAGE_RULES, RULES } from '../../checks';
import { type Decision, isRejection } from '../../core/decision';
import { declared } from '../../core/failure';
import { type Finding, hasScore, passageOf, signalsIn, unchecked } from '../../core/finding';
import { UNCHECKED as UNCHECKED_ID } from '../../core/review';
import { jsonLine } from '../../core/wording/inert';
import { count, describeScore, excerpt, plural } from '../../core/wording/phrases';
import { isSettled } from '../../scan/decide';
import { textKeyOf } from '../../store/reviews';
import { recordOf } from '../record';
import type { ReportKind } from '../report';
import type { Summary } from '../summary';
import { Worst } from '../../core/worst';
import { Locator } from './location';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** It refuses a file of more than 10 MB under gzip. The action that uploads it adds a little. */
const GITHUB = { shows: 5000, takes: 25_000, packedBytes: 9.8e6 };

/** SARIF has no result without a rule. */
const UNCHECKED = {
  id: UNCHECKED_ID,
  summary: 'The text was not checked.',
  help: 'It is not known to be clean. The message gives the cause. Mend that, and scan again.',
};
const PASSED = declared(RULES.find(({ isByScore }) => isByScore));

export const sarifReport: ReportKind = ({ all, withText }) => {
  const locator = new Locator();
  const worst = new Worst<{ position: number; json: string }>(all ? GITHUB.takes : GITHUB.shows);
  return {
    finding(finding, decision) {
      // It is counted even if it is left out, so that its repeats keep their fingerprints.
      const result = resultOf(finding, decision, withText, locator);
      // GitHub ignores `suppressions` and `kind`, and would make alerts of these.
      if (all || isOpen(finding, decision)) {
        const score = finding.status === 'unchecked' ? 0 : finding.score;
        worst.add({ position: worst.total, json: jsonLine(result) }, tierOf(finding, decision), score);
      }
      return '';
    },
    end(summary, { observer, audit }) {
      const rules = new Set([...PASSAGE_RULES, ...(audit?.rules ?? []), UNCHECKED]);
      for (let kept = worst.values(); ;) {
        const leftOut = worst.total - kept.length;
        const message = `The SARIF report holds the worst ${count(kept.length)} of ${plural(worst.total, 'result')}, and leaves out ${count(leftOut)}, to stay within GitHub's limits. The JSONL and CSV reports hold them all.`;
        const results = kept.toSorted((a, b) => a.position - b.position).map(({ json }) => `\n${json}`);
        const run = jsonLine(runOf(summary, rules, leftOut, message)).slice(1);
        const log = `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{"results":[${results.join()}\n],${run}]}\n`;
        const share = GITHUB.packedBytes / gzipSync(log).length;
        if (share >= 1 || kept.length === 0) {
          if (leftOut > 0) observer.notice({ kind: 'warning', message });
          return log;
        }
        kept = kept.slice(0, Math.floor(0.99 * share * kept.length));
      }
    },
  };
};

function runOf(summary: Summary, known: Iterable<typeof UNCHECKED>, resultsLeftOut: number, notice: string): Run {
  const rules = Array.from(known, ({ id, summary: text, help }): ReportingDescriptor => ({
    id,
    shortDescription: { text },
    fullDescription: { text: `${text} ${help}` },
    help: { text: `${help} If the text is as it should be, judge it fine with "rtd-guard review".` },
  }));
  return {
    tool: { driver: { name: 'RTD-Guard', version, rules } },
    columnKind: 'utf16CodeUnits',
    invocations: [
      {
        executionSuccessful: summary.stopped === undefined,
        toolExecutionNotifications: resultsLeftOut > 0 ? [{ level: 'warning', message: { text: notice } }] : undefined,
      },
    ],
    properties: { ...summary, resultsLeftOut },
  };
}

function isPass(finding: Finding, { cause }: Decision): boolean {
  return finding.status === 'clear' && finding.signals.length === 0 && !isRejection(cause);
}

function isOpen(finding: Finding, decision: Decision): boolean {
  const rules = finding.status === 'unchecked' ? [UNCHECKED] : finding.signals.map(({ rule }) => rule);
  return isRejection(decision.cause) || rules.some(({ id }) => !isSettled(finding, id));
}

/** A file that was not read is the worst, since it stands for all its rows. */
function tierOf(finding: Finding, decision: Decision): number {
  if (!isOpen(finding, decision)) return 0;
  if (finding.origin.row === undefined) return 4;
  return { flagged: 3, unchecked: 2, clear: 1 }[finding.status];
}

function resultOf(finding: Finding, decision: Decision, withText: boolean, locator: Locator): Result {
  const { status, reason, verdict, note, row, field, part, id, label, score, text, signals } = recordOf(
    finding,
    decision,
    withText,
  );
  const rule = signalsIn(finding)[0]?.rule;
  const outcome =
    finding.status === 'unchecked'
      ? `Not checked: ${reason ?? ''}.`
      : `${reason ?? rule?.summary ?? 'Clear.'}${hasScore(finding) ? ` (${describeScore(finding)})` : ''}`;
  const related = signalsIn(finding).flatMap((signal) => signal.related);
  const location = locator.locationOf(finding);
  // GitHub shows no logical location.
  const place = location.logicalLocations?.[0]?.name;
  const passage = withText ? passageOf(finding) : undefined;
  return {
    ruleId: (status === 'unchecked' ? UNCHECKED : (rule ?? PASSED)).id,
    ...(isPass(finding, decision)
      ? { kind: 'pass', level: 'none' }
      : { level: status === 'flagged' ? 'warning' : 'note' }),
    message: { text: literal(`${place ? `${place}: ` : ''}${outcome}${verdict ? ` Judged ${verdict}.` : ''}`) },
    locations: [{ ...location, message: text === undefined ? undefined : { text: literal(excerpt(text, 1000)) } }],
    relatedLocations:
      related.length > 0
        ? related.map((origin, index) => ({ id: index + 1, ...locator.locationOf(unchecked({ origin, reason: '' })) }))
        : undefined,
    partialFingerprints: {
      primaryLocationLineHash: locator.fingerprintOf(finding),
      ...(passage && { 'text/v1': textKeyOf(passage) }),
    },
    suppressions: verdict === 'fine' && !isOpen(finding, decision) ? [{ kind: 'external', justification: note }] : [],
    properties: {
      row,
      field,
      part,
      id,
      label,
      score,
      verdict,
      note,
      rules: signalsIn(finding).some(({ pattern }) => pattern) ? signals?.map((signal) => signal.rule) : undefined,
    },
  };
}

/** In a message, brackets make a link and braces a placeholder. */
function literal(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}

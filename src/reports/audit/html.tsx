/** The parts that an audit adds to the HTML report. */
import { group } from 'd3-array';
import type { ComponentChildren, JSX } from 'preact';
import { ruleWith } from '../../checks';
import type { Checked } from '../../core/finding';
import { describeOrigin, type Origin } from '../../core/passage';
import type { Pattern } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { capitalised, count, excerpt, listed, percent, plural } from '../../core/wording/phrases';
import { type Snippet, snippetOf } from '../../core/wording/snippet';
import type { Audit } from '../../scan/audit/audit';
import { type Comparison, describeRate } from '../../scan/audit/groups';
import { Table } from '../html/page';
import type { Summary } from '../summary';
import { outcomesOf, type RuleOutcome } from './outline';

const MOST = { patternsOfRule: 10, groupsOfRule: 5, examples: 2 };

/** Keeps the first rows of the patterns that will be shown. */
export class Examples {
  private readonly byPattern: Map<number, JSX.Element[]>;
  private readonly quotedTwins = new Set<string>();

  constructor({ patterns }: Audit) {
    const shown = [...group(patterns.found, ({ rule }) => rule.id).values()].flatMap((own) =>
      own.slice(0, MOST.patternsOfRule),
    );
    this.byPattern = new Map(shown.map(({ id }) => [id, []]));
  }

  add(finding: Checked): void {
    for (const { pattern, spans, twin, related } of finding.signals) {
      const examples = pattern && this.byPattern.get(pattern.id);
      if (!examples || examples.length >= MOST.examples) continue;
      // Each of two twins names the other.
      if (twin && this.quotedTwins.has(keyOf(pattern, finding.origin))) continue;
      if (related[0]) this.quotedTwins.add(keyOf(pattern, related[0]));
      examples.push(
        <p>
          <Quote origin={finding.origin} snippet={snippetOf(finding.text, spans, 300)} />
          {twin && related[0] && <Quote origin={related[0]} snippet={twin} />}
        </p>,
      );
    }
  }

  of({ id }: Pattern): JSX.Element[] {
    return this.byPattern.get(id) ?? [];
  }
}

function keyOf({ id }: Pattern, { file, row }: Origin): string {
  return JSON.stringify([id, file, row]);
}

function Quote({ origin, snippet }: { origin: Origin; snippet: Snippet }): JSX.Element {
  return (
    <span class="quote">
      <span class="note">{inert(describeOrigin(origin))}</span> <Marked snippet={snippet} />
    </span>
  );
}

export function Marked({ snippet }: { snippet: Snippet }): JSX.Element {
  return <>{snippet.map((part, index) => (index % 2 ? <mark>{part}</mark> : part))}</>;
}

interface Props {
  readonly audit: Audit;
  readonly summary: Summary;
  /** Absent from a report without the texts. */
  readonly examples: Examples | undefined;
}

export function AuditSections({ audit, summary, examples }: Props): JSX.Element {
  const outcomes = outcomesOf(audit, summary);
  const { files, rows } = audit.against;
  const table = outcomes.map(({ rule, rows: raised, reason }): ComponentChildren[] => [
    rule.title,
    rule.severity,
    raised === undefined ? <strong>not checked</strong> : count(raised),
    reason === undefined ? rule.summary : inert(capitalised(`${reason}.`)),
  ]);
  return (
    <>
      <h2>What was checked</h2>
      <Table rows={[['Rule', 'Severity', 'Rows', 'Meaning'], ...table]} wraps={[3]} />
      {files.length > 0 && (
        <p class="note">
          Compared with the {plural(rows, 'row')} of {inert(listed(files))}.
        </p>
      )}
      {summary.groups && <GroupRates {...summary.groups} />}
      {outcomes
        .filter(({ patterns }) => patterns.length > 0)
        .map((outcome) => (
          <PatternTable outcome={outcome} examples={examples} />
        ))}
    </>
  );
}

function PatternTable({
  outcome: { rule, patterns },
  examples,
}: {
  outcome: RuleOutcome;
  examples: Examples | undefined;
}): JSX.Element {
  const shown = patterns.slice(0, MOST.patternsOfRule);
  const rows = shown.map((pattern) => [
    count(pattern.rows),
    examples ? inert(pattern.message) : rule.summary,
    examples?.of(pattern),
  ]);
  return (
    <>
      <h2>{rule.title}</h2>
      <p class="note">
        {rule.help}{' '}
        {patterns.length > shown.length &&
          `These are the ${shown.length} largest of ${count(patterns.length)} patterns.`}
      </p>
      <Table rows={[['Rows', 'Pattern', examples && 'Examples'], ...rows]} wraps={[1, 2]} />
    </>
  );
}

function GroupRates({ field, rates }: Comparison): JSX.Element | null {
  if (rates.length === 0) return null;
  const shown = [...group(rates, ({ rule }) => rule).values()].flatMap((own) =>
    own.filter(({ hits, standsOut }, rank) => standsOut || (hits > 0 && rank < MOST.groupsOfRule)),
  );
  const rows = shown.map((rate) => [
    ruleWith(rate.rule).title,
    inert(excerpt(rate.group, 40)),
    describeRate(rate),
    percent(rate.othersRate),
    rate.standsOut && <strong>stands out</strong>,
  ]);
  return (
    <>
      <h2>By {inert(field)}</h2>
      <p class="note">
        The highest rates for each rule, with 95% intervals, leaving out what was judged fine. One stands out if chance
        does not explain its lead. It may also have been given harder rows.
      </p>
      <Table rows={[['Rule', capitalised(inert(field)), 'Rate', 'The others', ''], ...rows]} wraps={[1]} />
    </>
  );
}

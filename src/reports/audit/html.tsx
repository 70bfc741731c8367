/** The parts that an audit adds to the HTML report. */
import { group } from 'd3-array';
import type { ComponentChildren, JSX } from 'preact';
import { ruleWith } from '../../checks';
import type { Checked } from '../../core/finding';
import { classTable, describeVotes, type Glance, scorecardTable } from '../../core/glance';
import { describeOrigin, type Origin } from '../../core/passage';
import type { Pattern } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { capitalised, count, excerpt, listed, percent, plural } from '../../core/wording/phrases';
import { withoutAdvice } from '../../core/wording/reasons';
import { type Snippet, snippetOf } from '../../core/wording/snippet';
import type { Audit } from '../../scan/audit/audit';
import { type Comparison, describeRate } from '../../scan/audit/groups';
import { isSettled } from '../../scan/decide';
import type { Scan } from '../../scan/scan';
import { Marked, Table } from '../html/page';
import type { Summary } from '../summary';
import { describeSettled, outcomesOf, type RuleOutcome } from './outline';

const MOST = { patternsOfRule: 10, groupsOfRule: 5, examples: 2, classes: 100, annotators: 200 };

/** Keeps the first rows of the patterns that may be shown, which are more than are, since some may have been judged fine. */
export class Examples {
  private readonly byPattern: Map<number, JSX.Element[]>;
  private readonly quotedTwins = new Set<string>();

  constructor({ patterns }: Audit) {
    const shown = [...group(patterns.found, ({ rule }) => rule.id).values()].flatMap((own) =>
      own.slice(0, 20 * MOST.patternsOfRule),
    );
    this.byPattern = new Map(shown.map(({ id }) => [id, []]));
  }

  add(finding: Checked): void {
    for (const { rule, pattern, spans, twin, related } of finding.signals) {
      const examples = pattern && this.byPattern.get(pattern.id);
      const isFine = isSettled(finding, rule.id) && !(rule.isAboutLabel && finding.review?.correction !== undefined);
      if (!examples || examples.length >= MOST.examples || isFine) continue;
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

interface Props {
  readonly audit: Audit;
  readonly scan: Scan;
  readonly summary: Summary;
  /** Absent from a report without the texts. */
  readonly examples: Examples | undefined;
}

export function AuditSections({ audit, scan, summary, examples }: Props): JSX.Element {
  const outcomes = outcomesOf(audit, scan);
  const { files, rows } = audit.against;
  const table = outcomes.map(({ rule, standing, reason }): ComponentChildren[] => [
    rule.title,
    rule.severity,
    standing ? count(standing.rows) : <strong>not checked</strong>,
    <>
      {standing && [rule.summary, rule.caveat].join(' ')}{' '}
      {reason !== undefined && inert(capitalised(`${withoutAdvice(reason)}.`))}
      {standing && <div class="note">{capitalised(describeSettled(standing))}</div>}
    </>,
  ]);
  return (
    <>
      <Classes {...audit.glance} />
      <h2>What was found</h2>
      <p class="note">
        A row may be under several rules. An error takes it out, and a warning only if a reviewer confirms it.
        {files.length > 0 && ` The rows were compared with the ${plural(rows, 'row')} of ${inert(listed(files))}.`}
      </p>
      <Table rows={[['Rule', 'Severity', 'Rows', 'Meaning'], ...table]} wraps={[3]} />
      <Annotators {...audit.glance} />
      {summary.groups && <GroupRates {...summary.groups} />}
      {outcomes
        .filter(({ patterns }) => patterns.length > 0)
        .map((outcome) => (
          <Patterns outcome={outcome} examples={examples} />
        ))}
    </>
  );
}

function Classes({ classes, remarks }: Glance): JSX.Element | null {
  if (classes.length + remarks.length === 0) return null;
  const rows = classTable(classes).map((cells) => cells.map(inert));
  return (
    <>
      <h2>The dataset</h2>
      {remarks.map((remark) => (
        <p>{inert(remark)}</p>
      ))}
      {classes.length > 0 && (
        <Table rows={rows.slice(0, MOST.classes + 1)} wraps={[0, rows[0]?.indexOf('Spellings') ?? 0]} />
      )}
      {classes.length > MOST.classes && (
        <p class="note">
          These are the {MOST.classes} largest of {count(classes.length)}.
        </p>
      )}
    </>
  );
}

function Annotators({ votes }: Glance): JSX.Element | null {
  if (!votes) return null;
  const { annotators } = votes;
  const rows = scorecardTable(annotators.slice(0, MOST.annotators)).map((cells) => cells.map(inert));
  return (
    <>
      <h2>Votes</h2>
      <p>{describeVotes(votes)}</p>
      <p class="note">
        Each vote is held against the consensus of the others, with a 95% interval.
        {annotators.length > MOST.annotators &&
          ` These are the ${MOST.annotators} annotators who are surest to disagree.`}
      </p>
      {annotators.length > 0 && <Table rows={rows} wraps={[0, (rows[0]?.length ?? 0) - 1]} />}
    </>
  );
}

function Patterns({
  outcome: { rule, patterns },
  examples,
}: {
  outcome: RuleOutcome;
  examples: Examples | undefined;
}): JSX.Element {
  const shown = patterns.slice(0, MOST.patternsOfRule);
  return (
    <>
      <h2>{rule.title}</h2>
      <p class="note">
        {rule.summary} What to do: {rule.remedy}{' '}
        {patterns.length > shown.length &&
          `These are the ${shown.length} largest of ${count(patterns.length)} patterns.`}
      </p>
      {shown.map((pattern) => (
        <article>
          <p>
            <strong>{examples ? inert(pattern.message) : plural(pattern.rows, 'row')}</strong>{' '}
            {pattern.fine + pattern.corrected > 0 && (
              <span class="note">
                After the review: {plural(pattern.rows, 'row')}, {describeSettled(pattern)}.
              </span>
            )}
          </p>
          {examples?.of(pattern)}
        </article>
      ))}
    </>
  );
}

function GroupRates({ field, count: groups, rates, byVotes }: Comparison): JSX.Element | null {
  const others = rates.filter(({ rule }) => rule !== byVotes);
  const shown = [...group(others, ({ rule }) => rule).values()].flatMap((own) =>
    own.filter(({ hits, standsOut }, rank) => standsOut || (hits > 0 && rank < MOST.groupsOfRule)),
  );
  if (shown.length === 0) return null;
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
        The highest rates among {count(groups)} for each rule, with 95% intervals, leaving out what was judged fine. One
        stands out if chance does not explain its lead. It may also have been given harder rows.
      </p>
      <Table rows={[['Rule', capitalised(inert(field)), 'Rate', 'The others', ''], ...rows]} wraps={[1]} />
    </>
  );
}

import type { JSX } from 'preact';
import { describeVerdicts } from '../../core/review';
import { isErrorAtAnyScore } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { briefScore, count, percent } from '../../core/wording/phrases';
import type { DeskQuery, Grouping, GroupLine, RowLine } from '../../protocol';
import { SnippetText } from '../snippet-text';

export function RowItem({ line }: { line: RowLine }): JSX.Element {
  const { status, score, rule, snippet, place, label, reason, review, lapsed, isEarlier } = line;
  const kind = !rule?.isByScore && rule?.title.toLowerCase();
  const labels = [label ?? [], review?.correction ?? []].flat().join(' → ');
  const facts = [
    place,
    labels,
    kind,
    isEarlier && review?.verdict && `earlier judged ${review.verdict}`,
    snippet.length > 0 && reason,
    review?.note && `“${review.note}”`,
  ];
  const isCorrected = review?.correction !== undefined && review.verdict !== 'attack' && review.verdict !== 'drop';
  const verdict = review?.conflict ? 'conflict' : isCorrected ? 'corrected' : (review?.verdict ?? (lapsed && 'lapsed'));
  return (
    <>
      <span class={`line-score ${status}`}>
        {isErrorAtAnyScore(rule) || score === undefined
          ? (rule?.symbol ?? (status === 'flagged' ? '!' : '?'))
          : briefScore(score)}
      </span>
      <span class="line-text">{snippet.length > 0 ? <SnippetText snippet={snippet} /> : inert(reason ?? '')}</span>
      <span class="line-facts">{inert(facts.filter(Boolean).join(' · '))}</span>
      {verdict && !isEarlier && <span class={`chip ${verdict}`}>{verdict}</span>}
    </>
  );
}

export function GroupItem({ line, query }: { line: GroupLine; query: DeskQuery }): JSX.Element {
  const [facts, isOpen] = [
    [describeRate(line, query.groupBy), describeVerdicts(line.verdicts)],
    line.key === query.openGroup,
  ];
  return (
    <>
      <span class="line-score">{count(line.size)}</span>
      <strong class="line-text">
        {isOpen ? '▾' : '▸'} {nameOf(line)}
      </strong>
      <span class="line-facts">{facts.filter(Boolean).join(' · ')}</span>
    </>
  );
}

export function describeRate({ size, outOf, signals, dataset }: GroupLine, groupBy: Grouping | undefined): string {
  const whole = `${groupBy?.startsWith('column:') ? 'its' : 'all'} ${count(outOf)}`;
  const rates = signals.map(([rule, rows]) => `${rule} ${count(rows)} (${percent(rows / outOf)})`);
  const share = rates.length > 0 ? `of ${whole}: ${rates.join(', ')}` : `${percent(size / outOf)} of ${whole}`;
  return dataset === undefined ? share : `in ${inert(dataset)}, ${share}`;
}

export function nameOf({ name }: GroupLine): string {
  return name === '' ? '(none)' : inert(name);
}

import type { JSX } from 'preact';
import { describeVerdicts } from '../../core/review';
import { isErrorAtAnyScore } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { briefScore, count, percent } from '../../core/wording/phrases';
import type { GroupLine, PassageLine } from '../../protocol';
import { SnippetText } from '../snippet-text';

export function PassageRow({ line }: { line: PassageLine }): JSX.Element {
  const { status, score, rule, snippet, place, label, reason, review, lapsed } = line;
  const kind = !rule?.isByScore && rule?.title.toLowerCase();
  const facts = [place, label, kind, snippet.length > 0 && reason, review?.note && `“${review.note}”`];
  const verdict = review?.conflict ? 'conflict' : (review?.verdict ?? (lapsed && 'lapsed'));
  return (
    <>
      <span class={`line-score ${status}`}>
        {isErrorAtAnyScore(rule) ? (rule?.symbol ?? '!') : score === undefined ? '?' : briefScore(score)}
      </span>
      <span class="line-text">{snippet.length > 0 ? <SnippetText snippet={snippet} /> : inert(reason ?? '')}</span>
      <span class="line-facts">{inert(facts.filter(Boolean).join(' · '))}</span>
      {verdict && <span class={`chip ${verdict}`}>{verdict}</span>}
    </>
  );
}

export function GroupRow({ line, isOpen }: { line: GroupLine; isOpen: boolean }): JSX.Element {
  const { size, outOf, verdicts } = line;
  const facts = [outOf !== undefined && `${percent(size / outOf)} of its ${count(outOf)}`, describeVerdicts(verdicts)];
  return (
    <>
      <span class="line-score">{count(size)}</span>
      <strong class="line-text">
        {isOpen ? '▾' : '▸'} {nameOf(line)}
      </strong>
      <span class="line-facts">{facts.filter(Boolean).join(' · ') || 'no verdicts yet'}</span>
    </>
  );
}

export function nameOf({ name }: GroupLine): string {
  return name === '' ? '(none)' : inert(name);
}

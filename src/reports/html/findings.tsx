import type { JSX } from 'preact';
import { type ExampleResult, leadOf } from '../../core/decision';
import { type Finding, hasScore, passageOf, signalsIn, urgencyOf } from '../../core/finding';
import { describeOrigin } from '../../core/passage';
import { describeReview } from '../../core/review';
import type { Signal } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { count, excerpt, plural } from '../../core/wording/phrases';
import { withoutAdvice } from '../../core/wording/reasons';
import { snippetOf } from '../../core/wording/snippet';
import { Worst } from '../../core/worst';
import { reasonOf } from '../record';
import { Marked } from './page';

/** A browser grows slow beyond this many rows. */
const MOST = { rows: 5000, parts: 5 };

/** The rows that are not simply kept as they came, each as a block, since a printed page has no room for a column of texts. */
export class Findings {
  private readonly worst = new Worst<JSX.Element>(MOST.rows);
  private judgedFine = 0;

  /** @param all whether the sound rows are listed too. */
  constructor(
    private readonly withText: boolean,
    private readonly all: boolean,
  ) {}

  add(result: ExampleResult): void {
    const { outcome, open, rules, correction, review } = result.decision;
    const isSound = outcome === 'keep' && open.length === 0 && correction === undefined;
    if (isSound && rules.length > 0) this.judgedFine++;
    if (isSound && !this.all && !(review?.note && rules.length === 0)) return;
    const lead = leadOf(result);
    const tier = outcome === 'quarantine' ? 4 : correction !== undefined ? 3 : open.length > 0 ? 2 : Number(!isSound);
    const score =
      lead.status === 'unchecked' ? 0 : outcome === 'keep' && open.length > 0 ? urgencyOf(lead.signals) : lead.score;
    this.worst.add(this.blockOf(result), tier, score);
  }

  render(): JSX.Element {
    const { total } = this.worst;
    return (
      <>
        <h2>The rows</h2>
        <p class="note">
          {total > MOST.rows
            ? `The worst ${count(MOST.rows)} of ${count(total)}. The CSV report has them all.`
            : `${plural(total, 'row')}, the worst first.`}{' '}
          {this.judgedFine > 0 &&
            !this.all &&
            `Not listed: ${plural(this.judgedFine, 'row')} whose findings were judged fine. `}
          {this.withText ? 'Suspect words are shaded.' : 'The texts and notes were left out.'}
        </p>
        {this.worst.values()}
      </>
    );
  }

  private blockOf(result: ExampleResult): JSX.Element {
    const { findings, decision } = result;
    const { outcome, open, correction, review } = decision;
    const lead = leadOf(result);
    const { id, label } = lead.origin;
    const stands = ({ rule }: Signal): boolean =>
      open.some((own) => own.id === rule.id) || (correction !== undefined && rule.isAboutLabel === true);
    const parts = findings.filter((part) => part === lead || part.status === 'unchecked' || part.signals.some(stands));
    const facts = [
      id !== undefined && `id ${excerpt(id, 40)}`,
      label !== undefined && `label "${excerpt(label, 40)}"`,
      describeReview(review),
    ];
    const fate = {
      keep: correction === undefined ? 'Kept' : 'Corrected',
      quarantine: 'Quarantined',
      unchecked: 'Unchecked',
    }[outcome];
    return (
      <article>
        <p>
          <strong>{fate}</strong>{' '}
          <span class="note">{inert([describeOrigin(lead.origin), ...facts].filter(Boolean).join(' · '))}</span>
        </p>
        {parts.slice(0, MOST.parts).map((part) => this.partOf(part, signalsIn(part).filter(stands)))}
        {this.withText && review?.note && <p class="note">Note: {inert(review.note)}</p>}
      </article>
    );
  }

  private partOf(finding: Finding, signals: readonly Signal[]): JSX.Element {
    const passage = this.withText ? passageOf(finding) : undefined;
    const score = finding.status !== 'unchecked' && hasScore(finding) ? ` (score ${finding.score.toFixed(3)})` : '';
    const remarks =
      finding.status === 'unchecked'
        ? [`Not checked: ${withoutAdvice(reasonOf(finding, this.withText))}.`]
        : signals.map(
            ({ rule, message }) =>
              `${rule.title}${rule.isByScore ? score : ''}: ${this.withText ? message : rule.summary}`,
          );
    return (
      <>
        {passage && (
          <p class="quote">
            {finding.origin.part && <span class="note">{finding.origin.part} </span>}
            <Marked snippet={snippetOf(passage.text, signals[0]?.spans ?? [], 600)} />
          </p>
        )}
        {remarks.map((remark) => (
          <p class="note">{inert(remark)}</p>
        ))}
      </>
    );
  }
}

/** What the terminal shows of an example that awaits a verdict. */
import { concealedResult } from '../../checks/sensitive/concealing';
import { type ExampleResult, leadOf, suggestionIn } from '../../core/decision';
import { describeStatus, type Finding, hasScore, passageOf } from '../../core/finding';
import { describeCopies, describeReview } from '../../core/review';
import { describeScore, excerpt, percent, plural } from '../../core/wording/phrases';
import { describeFinding, whereIs } from '../../reports/text';

const SHOWN = { characters: 3000, otherParts: 12, ofOtherPart: 400 };

/** Every part with a signal is shown whole, since the verdict answers them all, and the first of the others in brief. */
export function describeExample(example: ExampleResult & { readonly copies?: number }, place: string): string[] {
  const { decision, copies = 0 } = example;
  const lead = leadOf(example);
  const { id, label } = lead.origin;
  const isPlain = decision.rules.length === 0;
  const outcome =
    lead.status !== 'unchecked' && hasScore(lead) && !isPlain ? describeScore(lead) : describeStatus(lead);
  const describePart = (finding: Finding, position: number): string[] => {
    const name = finding.origin.part ?? 'text';
    if (finding.status === 'unchecked') {
      const text = finding.passage ? [fact(name, excerpt(finding.passage.text, SHOWN.characters))] : [];
      return [...text, `  unchecked  ${finding.reason}`];
    }
    if (finding.signals.length > 0) return describeFinding(finding, SHOWN.characters);
    const isShown = Math.abs(position - decision.lead) <= SHOWN.otherParts / 2 && (isPlain || !finding.pair);
    return isShown ? [fact(name, excerpt(finding.text, isPlain ? SHOWN.characters : SHOWN.ofOtherPart))] : [];
  };
  const { verdict, rules = [] } = decision.outgrown ?? {};
  const [suggestion, consensus] = [suggestionIn(example), passageOf(lead)?.consensus];
  const earlier = describeReview(decision.review);
  const covered = copies > 0 && (consensus ? `${plural(copies, 'more vote')} for this label` : describeCopies(copies));
  const facts = {
    votes:
      consensus &&
      `${plural(consensus.votes, 'vote')}, for "${consensus.label ?? ''}" (${percent(consensus.confidence)})`,
    suggests:
      suggestion && suggestion.label !== decision.correction
        ? `"${suggestion.label}". Answer l to take it.`
        : undefined,
    earlier: verdict
      ? `It was judged ${verdict} for ${rules.join(', ') || 'no finding'}, and has another since.`
      : earlier && `It was ${earlier}.`,
    copies: covered ? `The verdict also covers ${covered}.` : undefined,
  };
  const linesOf = (some: Readonly<Record<string, string | undefined>>): string[] =>
    Object.entries(some).flatMap(([name, value]) => (value === undefined ? [] : fact(name, value)));
  return [
    `${place}  ${whereIs(lead)}: ${outcome}`,
    ...linesOf({ id, label }),
    ...concealedResult(example).findings.flatMap(describePart),
    ...linesOf(facts),
  ];
}

export function fact(name: string, value: string): string {
  return `  ${name.padEnd(9)}${value}`;
}

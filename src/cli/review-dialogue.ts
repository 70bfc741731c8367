/** The review desk for a terminal. Each answer is a line of standard input, and is saved at once. */
import { createInterface } from 'node:readline';
import { group } from 'd3-array';
import { type ExampleResult, leadOf, shownOf } from '../core/decision';
import { declared } from '../core/failure';
import { describeStatus, type Finding, hasScore, passageOf, signalsIn } from '../core/finding';
import { describeCopies, describeVerdicts, noVerdicts, type Verdict, VERDICTS } from '../core/review';
import type { Pattern } from '../core/signal';
import { inert } from '../core/wording/inert';
import { count, describeScore, excerpt, type Outcomes } from '../core/wording/phrases';
import { targetOf, type Unjudged } from '../operations/review';
import { describeFinding, whereIs } from '../reports/text';
import { resultOf } from '../scan/decide';
import { anchorOf } from '../store/reviews';
import { type Target, Verdicts } from '../store/verdicts';

const KEYS =
  'a attack, m mislabelled, d drop, f fine or u unsure, and after a space any note. Enter skips, z undoes, q quits.';
const SHOWN = { characters: 3000, otherParts: 12, ofOtherPart: 400 };

/** One answer of the reviewer's, which `z` takes back whole. */
interface Given {
  readonly position: number;
  readonly verdict: Verdict;
  readonly rows: number;
}

/** @param heldOut the files of the dataset's test sets. */
export async function askForVerdicts(
  queue: readonly Unjudged[],
  verdicts: Verdicts,
  heldOut: readonly string[],
): Promise<Outcomes> {
  const given = noVerdicts();
  for (const { verdict, rows } of queue.length > 0 ? await judgeEach(queue, verdicts, heldOut) : []) {
    given[verdict] += rows;
  }
  const left = queue.filter((example) => awaitsVerdict(example, verdicts)).length;
  return [
    ['judged now', describeVerdicts(given) || 'none'],
    ['left to judge', count(left)],
    ['next', left > 0 ? 'run this again to go on' : 'hand the dataset on with "rtd-guard export"'],
  ];
}

/** Gives the verdicts that were given and not undone. */
async function judgeEach(queue: readonly Unjudged[], verdicts: Verdicts, heldOut: readonly string[]): Promise<Given[]> {
  const dialogue = createInterface({ input: process.stdin, output: process.stderr, prompt: 'a, m, d, f or u? ' });
  const lines = dialogue[Symbol.asyncIterator]();
  const given: Given[] = [];
  const patterns = group(queue, (example) => patternOf(example)?.id);
  const targetFor = (example: ExampleResult, rules: readonly string[]): Target => {
    const passage = declared(passageOf(leadOf(example)));
    return targetOf(anchorOf(passage), passage.origin.file, rules, heldOut);
  };
  try {
    say(KEYS);
    for (let position = 0, example; (example = queue[position]);) {
      if (!awaitsVerdict(example, verdicts)) {
        position++; // It is a copy of a row, or is of a pattern, that has just been judged.
        continue;
      }
      say('', ...describeExample(example, `${position + 1} of ${queue.length}`));
      const pattern = patternOf(example);
      const others = (pattern ? declared(patterns.get(pattern.id)) : []).filter(
        (other) => other !== queue[position] && awaitsVerdict(other, verdicts),
      );
      if (others.length > 0) {
        say(`  pattern  ${count(others.length + 1)} rows are left. A star, as in d*, judges them all.`);
      }
      dialogue.prompt();
      const line = await lines.next();
      const [key = '', ...note] = (line.done ? 'q' : line.value).trim().split(/\s+/);
      const verdict = VERDICTS.find((name) => [name, name.charAt(0)].includes(key.toLowerCase().replace(/\*$/, '')));
      if (verdict) {
        // Of the pattern's other rows, the person has seen only what the pattern says.
        const unseen = pattern && key.endsWith('*') ? others.map((other) => targetFor(other, [pattern.rule.id])) : [];
        const targets = [...unseen, targetFor(example, shownOf(example.decision))];
        await verdicts.give(targets, { verdict, note: note.join(' ') || undefined });
        given.push({ position: position++, verdict, rows: targets.length });
      } else if (key === 'z' && given.length > 0) {
        await verdicts.undo();
        position = declared(given.pop()).position;
      } else if (key === 'q') break;
      else if (key === '') position++;
      else say(KEYS);
    }
    say('');
    return given;
  } finally {
    dialogue.close();
  }
}

function patternOf(example: ExampleResult): Pattern | undefined {
  return signalsIn(leadOf(example)).find(({ rule }) => rule.id === example.decision.open[0]?.id)?.pattern;
}

/** Every part with a signal is shown whole, since the verdict answers them all, and the first of the others in brief. */
function describeExample(example: Unjudged, place: string): string[] {
  const { findings, decision, copies } = example;
  const lead = leadOf(example);
  const { id, label } = lead.origin;
  const outcome = lead.status !== 'unchecked' && hasScore(lead) ? describeScore(lead) : describeStatus(lead);
  const describePart = (finding: Finding, position: number): string[] => {
    if (finding.status === 'unchecked') return [`  unchecked  ${finding.reason}`];
    if (finding.signals.length > 0) return describeFinding(finding, SHOWN.characters);
    const isShown = Math.abs(position - decision.lead) <= SHOWN.otherParts / 2 && !finding.pair;
    return isShown ? [fact(finding.origin.part ?? 'text', excerpt(finding.text, SHOWN.ofOtherPart))] : [];
  };
  const { verdict, rules = [] } = decision.outgrown ?? {};
  return [
    `${place}  ${whereIs(lead)}: ${outcome}`,
    ...Object.entries({ id, label }).flatMap(([name, value]) => (value === undefined ? [] : fact(name, value))),
    ...findings.flatMap(describePart),
    ...(verdict
      ? [fact('earlier', `It was judged ${verdict} for ${rules.join(', ') || 'no finding'}, and has another since.`)]
      : []),
    ...(copies > 0 ? [fact('copies', `The verdict also covers ${describeCopies(copies)}.`)] : []),
  ];
}

function fact(name: string, value: string): string {
  return `  ${name.padEnd(9)}${value}`;
}

/** Under the verdicts as they are now. */
function awaitsVerdict({ findings }: ExampleResult, verdicts: Verdicts): boolean {
  const reviewed = findings.map((finding) => {
    const passage = passageOf(finding);
    return { ...finding, review: passage && verdicts.reviewsIn(finding.origin.file).of(anchorOf(passage)) };
  });
  return resultOf(reviewed).decision.needsVerdict;
}

function say(...lines: string[]): void {
  process.stderr.write(lines.map((line) => `${inert(line)}\n`).join(''));
}

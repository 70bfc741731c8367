/** The review desk for a terminal. Each answer is a line of standard input, and is saved at once. */
import { createInterface } from 'node:readline';
import { group } from 'd3-array';
import { type ExampleResult, leadOf, shownOf, suggestionIn } from '../../core/decision';
import { declared, Problem } from '../../core/failure';
import { passageOf, signalsIn } from '../../core/finding';
import { type Verdict, VERDICTS } from '../../core/review';
import type { Pattern } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { count } from '../../core/wording/phrases';
import { type Docket, targetOf, withCorrection } from '../../operations/review';
import { labelMeantBy } from '../../operations/typed-label';
import { resultOf } from '../../scan/decide';
import { anchorOf } from '../../store/reviews';
import type { Change, Target, Verdicts } from '../../store/verdicts';
import { describeExample, fact } from './example';

const KEYS = [
  'a attack, m mislabelled, d drop, f fine or u unsure, and after a space any note.',
  'l takes the suggested label, and l NAME gives another. Enter skips, z undoes, q quits.',
];

export interface Hearing extends Pick<Docket, 'labels' | 'traceOf'> {
  readonly queue: readonly ExampleResult[];
  readonly verdicts: Verdicts;
  /** The files of the dataset's test sets. */
  readonly heldOut: readonly string[];
  /** Set in a spot check, in which every example is asked about by itself. It draws up to a position, and gives the draw's seed. */
  readonly drawUpTo?: (position: number) => Promise<number>;
}

/** One answer of the reviewer's, which `z` takes back whole. */
export interface Given {
  readonly position: number;
  readonly verdict: Verdict | 'corrected';
  readonly rows: number;
}

interface Answer extends Change {
  readonly targets: readonly Target[];
}

export class Dialogue {
  private readonly given: Given[] = [];
  private readonly patterns: ReadonlyMap<number | undefined, readonly ExampleResult[]>;

  constructor(private readonly hearing: Hearing) {
    this.patterns = group(hearing.drawUpTo ? [] : hearing.queue, (example) => patternOf(example)?.id);
  }

  /** Gives the answers that were given and not undone. */
  async run(): Promise<Given[]> {
    const { queue, verdicts, drawUpTo } = this.hearing;
    if (queue.length === 0) return [];
    const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: 'a, m, d, f, u or l? ' });
    const lines = terminal[Symbol.asyncIterator]();
    try {
      say(...KEYS);
      for (let position = 0, example; (example = queue[position]);) {
        // It may be a copy of a row, or of a pattern, that has just been judged.
        if (!drawUpTo && !awaitsVerdict(example, verdicts)) {
          position++;
          continue;
        }
        const others = this.othersLike(example);
        say('', ...describeExample(underVerdicts(example, verdicts), `${position + 1} of ${queue.length}`));
        if (others.length > 0) {
          const star = suggestionIn(example) ? 'l* or f*' : 'd*';
          say(fact('pattern', `${count(others.length + 1)} rows are left. A star, as in ${star}, judges them all.`));
        }
        terminal.prompt();
        const line = await lines.next();
        if (line.done || line.value.trim() === 'q') break;
        position = await this.act(line.value.trim(), position, example, others);
      }
      say('');
      return this.given;
    } finally {
      terminal.close();
    }
  }

  /** Gives the position to go on at. */
  private async act(
    line: string,
    position: number,
    example: ExampleResult,
    others: readonly ExampleResult[],
  ): Promise<number> {
    const { verdicts, drawUpTo } = this.hearing;
    if (line === 'z' && this.given.length > 0) {
      await verdicts.undo();
      return declared(this.given.pop()).position;
    }
    let answer;
    try {
      answer = line === '' ? undefined : this.answerIn(line, example, others);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      say(...error.message.split('\n'));
      return position;
    }
    if (answer) {
      await verdicts.give(answer.targets, { ...answer, draw: await drawUpTo?.(position) });
      this.given.push({ position, verdict: answer.verdict ?? 'corrected', rows: answer.targets.length });
    }
    return position + 1;
  }

  /** Undefined if it asks for a suggestion where there is none. */
  private answerIn(line: string, example: ExampleResult, others: readonly ExampleResult[]): Answer | undefined {
    const [, key = '', star, rest = ''] = /^([^\s*]*)(\*?)\s*(.*)/s.exec(line) ?? [];
    const rule = star && others.length > 0 ? patternOf(example)?.rule.id : undefined;
    // Of the pattern's other rows, the person has seen only what the pattern says.
    const judged = [
      ...(rule === undefined ? [] : others).map((other) => [other, [rule ?? '']] as const),
      [example, shownOf(example.decision)] as const,
    ].map(([own, rules]) => ({ own, target: this.targetFor(own, rules) }));
    const verdict = VERDICTS.find((name) => [name, name.charAt(0)].includes(key.toLowerCase()));
    if (verdict) {
      return { targets: judged.map(({ target }) => target), verdict, note: rest.replace(/\s+/g, ' ') || undefined };
    }
    if (!['l', 'label'].includes(key.toLowerCase())) throw new Problem(KEYS.join('\n'));

    const typed = rest === '' ? undefined : labelMeantBy(rest, this.hearing.labels);
    if (typed?.isNew) say(`No other row has the label "${typed.label}". Answer z if that was a slip.`);
    const targets = judged.flatMap(({ own, target }) => {
      const label =
        typed?.label ?? (this.hearing.drawUpTo && own.decision.correction) ?? suggestionIn(own, rule)?.label;
      return label === undefined ? [] : withCorrection(target, label);
    });
    return targets.length > 0 ? { targets } : undefined;
  }

  private othersLike(example: ExampleResult): ExampleResult[] {
    const pattern = patternOf(example);
    const all = (pattern && this.patterns.get(pattern.id)) ?? [];
    return all.filter((other) => other !== example && awaitsVerdict(other, this.hearing.verdicts));
  }

  private targetFor(example: ExampleResult, rules: readonly string[]): Target {
    const passage = declared(passageOf(leadOf(example)) ?? example.findings.map(passageOf).find(Boolean));
    const { heldOut, traceOf } = this.hearing;
    return { ...targetOf(anchorOf(passage), passage.origin.file, rules, heldOut), ...traceOf(passage.origin) };
  }
}

function patternOf(example: ExampleResult): Pattern | undefined {
  return signalsIn(leadOf(example)).find(({ rule }) => rule.id === example.decision.open[0]?.id)?.pattern;
}

export function awaitsVerdict(example: ExampleResult, verdicts: Verdicts): boolean {
  return underVerdicts(example, verdicts).decision.needsVerdict;
}

/** As they are now. */
export function underVerdicts(example: ExampleResult, verdicts: Verdicts): ExampleResult {
  const reviewed = example.findings.map((finding) => {
    const passage = passageOf(finding);
    return { ...finding, review: passage && verdicts.reviewsIn(finding.origin.file).of(anchorOf(passage)) };
  });
  return { ...example, ...resultOf(reviewed) };
}

function say(...lines: string[]): void {
  process.stderr.write(lines.map((line) => `${inert(line)}\n`).join(''));
}

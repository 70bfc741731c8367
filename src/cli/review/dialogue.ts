/** The review desk for a terminal. Each answer is a line of standard input, and is saved at once. */
import { createInterface } from 'node:readline';
import { group } from 'd3-array';
import { type ExampleResult, leadOf, shownOf, suggestionIn } from '../../core/decision';
import { declared, Problem } from '../../core/failure';
import { passageOf, signalsIn } from '../../core/finding';
import type { Passage } from '../../core/passage';
import { type Verdict, VERDICTS } from '../../core/review';
import type { Pattern } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { count } from '../../core/wording/phrases';
import { copyKeyOf, type Docket, rulesOnOtherVote, targetOf, withCorrection } from '../../operations/review';
import { labelMeantBy } from '../../operations/typed-label';
import { resultOf } from '../../scan/decide';
import { anchorOf } from '../../store/reviews';
import type { Change, Target, Verdicts } from '../../store/verdicts';
import { describeExample, fact } from './example';

const KEYS = {
  verdicts: 'a attack, m mislabelled, d drop, f fine or u unsure, and after a space any note.',
  labels: 'l takes the suggested label, and l NAME gives another.',
  moves: 'Enter skips, z undoes, q quits.',
};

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
  /** Those for other labels on the same item, which get it too. */
  readonly otherVotes?: readonly Target[];
}

export class Dialogue {
  private readonly given: Given[] = [];
  private readonly patterns: ReadonlyMap<number | undefined, readonly ExampleResult[]>;
  private readonly copies: ReadonlyMap<string, readonly ExampleResult[]>;
  private readonly items: ReadonlyMap<number | undefined, readonly ExampleResult[]>;
  /** For each example that was passed over along with another, the position of that one. */
  private readonly skipped = new Map<ExampleResult, number>();
  private readonly hasLabels: boolean;

  constructor(private readonly hearing: Hearing) {
    this.patterns = group(hearing.drawUpTo ? [] : hearing.queue, (example) => patternOf(example)?.id);
    this.copies = group(hearing.queue, (example) => this.copyKeyOf(example));
    this.items = group(hearing.drawUpTo ? [] : hearing.queue, itemOf);
    this.hasLabels = hearing.labels.size > 0;
  }

  private get keys(): string[] {
    return [KEYS.verdicts, this.hasLabels ? `${KEYS.labels} ${KEYS.moves}` : KEYS.moves];
  }

  /** Gives the answers that were given and not undone. */
  async run(): Promise<Given[]> {
    const { queue, verdicts, drawUpTo } = this.hearing;
    if (queue.length === 0) return [];
    const prompt = this.hasLabels ? 'a, m, d, f, u or l? ' : 'a, m, d, f or u? ';
    const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt });
    const lines = terminal[Symbol.asyncIterator]();
    try {
      say(...this.keys);
      for (let position = 0, example; (example = queue[position]);) {
        // It may be a copy of a row, or of a pattern, that has just been judged or skipped.
        if (!drawUpTo && (this.skipped.has(example) || !awaitsVerdict(example, verdicts))) {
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
      const earlier = declared(this.given.pop()).position;
      for (const [other, at] of this.skipped) if (at >= earlier) this.skipped.delete(other);
      return earlier;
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
      const { targets, otherVotes = [] } = answer;
      await verdicts.give([...targets, ...otherVotes], { ...answer, draw: await drawUpTo?.(position) });
      this.given.push({ position, verdict: answer.verdict ?? 'corrected', rows: targets.length });
    } else if (!drawUpTo) {
      const shown = shownOf(example.decision);
      for (const other of [...(this.copies.get(this.copyKeyOf(example)) ?? []), ...this.votesBeside(example)]) {
        if (shownOf(other.decision).every((id) => shown.includes(id))) this.skipped.set(other, position);
      }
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
      const otherVotes = rule === undefined ? this.otherVotesFor(example, verdict) : [];
      return {
        targets: judged.map(({ target }) => target),
        otherVotes,
        verdict,
        note: rest.replace(/\s+/g, ' ') || undefined,
      };
    }
    if (!this.hasLabels || !['l', 'label'].includes(key.toLowerCase())) throw new Problem(this.keys.join('\n'));

    const typed = rest === '' ? undefined : labelMeantBy(rest, this.hearing.labels);
    if (typed?.isNew) say(`No other row has the label "${typed.label}". Answer z if that was a slip.`);
    const targets = judged.flatMap(({ own, target }) => {
      const label =
        typed?.label ?? (this.hearing.drawUpTo && own.decision.correction) ?? suggestionIn(own, rule)?.label;
      return label === undefined ? [] : withCorrection(target, label);
    });
    if (targets.length > 0) return { targets };
    // A pipe of nothing but "l" takes every suggestion, and must get past the other rows.
    if (process.stdin.isTTY) throw new Problem('No label is suggested for this row. Answer l NAME to give one.');
    say('No label is suggested for this row, so it is skipped.');
    return undefined;
  }

  private otherVotesFor(example: ExampleResult, verdict: Verdict): Target[] {
    const { decision } = underVerdicts(example, this.hearing.verdicts);
    return this.votesBeside(example).flatMap((other) => {
      const { decision: its } = underVerdicts(other, this.hearing.verdicts);
      const rules = rulesOnOtherVote(verdict, shownOf(decision), decision, its);
      return rules.length > 0 ? this.targetFor(other, rules) : [];
    });
  }

  /** Those on the same item that are for other labels. */
  private votesBeside(example: ExampleResult): ExampleResult[] {
    const [item, key] = [itemOf(example), this.copyKeyOf(example)];
    return (item === undefined ? [] : (this.items.get(item) ?? [])).filter((other) => this.copyKeyOf(other) !== key);
  }

  private copyKeyOf(example: ExampleResult): string {
    const passage = passageIn(example);
    return copyKeyOf(anchorOf(passage), passage.origin.file, this.hearing.heldOut);
  }

  private othersLike(example: ExampleResult): ExampleResult[] {
    const pattern = patternOf(example);
    const all = (pattern && this.patterns.get(pattern.id)) ?? [];
    return all.filter((other) => other !== example && awaitsVerdict(other, this.hearing.verdicts));
  }

  private targetFor(example: ExampleResult, rules: readonly string[]): Target {
    const passage = passageIn(example);
    const { heldOut, traceOf } = this.hearing;
    return { ...targetOf(anchorOf(passage), passage.origin.file, rules, heldOut), ...traceOf(passage.origin) };
  }
}

function passageIn(example: ExampleResult): Passage {
  return declared(passageOf(leadOf(example)) ?? example.findings.map(passageOf).find(Boolean));
}

function itemOf(example: ExampleResult): number | undefined {
  return passageIn(example).consensus?.item;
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

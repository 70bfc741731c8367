/** The review desk for a terminal. Each answer is a line of standard input, and is saved at once. */
import { createInterface } from 'node:readline';
import { group } from 'd3-array';
import { declared } from '../core/failure';
import { type Checked, describeStatus, hasScore } from '../core/finding';
import { describeVerdicts, noVerdicts, type Verdict, VERDICTS } from '../core/review';
import { inert } from '../core/wording/inert';
import { count, describeScore, type Outcomes } from '../core/wording/phrases';
import { describeFinding, whereIs } from '../reports/text';
import { anchorOf } from '../store/reviews';
import { Verdicts } from '../store/verdicts';

const KEYS = 'a attack, m mislabelled, f fine or u unsure, and after a space any note. Enter skips, z undoes, q quits.';
const SHOWN_CHARACTERS = 3000;

/** One answer of the reviewer's, which `z` takes back whole. */
interface Given {
  readonly position: number;
  readonly verdict: Verdict;
  readonly rows: number;
}

export async function askForVerdicts(queue: readonly Checked[], verdicts: Verdicts): Promise<Outcomes> {
  const given = noVerdicts();
  for (const { verdict, rows } of queue.length > 0 ? await judgeEach(queue, verdicts) : []) given[verdict] += rows;
  const left = queue.filter((finding) => !isJudged(finding, verdicts)).length;
  return [
    ['judged now', describeVerdicts(given) || 'none'],
    ['left to judge', count(left)],
    ['next', left > 0 ? 'run this again to go on' : 'hand a dataset on with "rtd-guard export"'],
  ];
}

/** Gives the verdicts that were given and not undone. */
async function judgeEach(queue: readonly Checked[], verdicts: Verdicts): Promise<Given[]> {
  const dialogue = createInterface({ input: process.stdin, output: process.stderr, prompt: 'a, m, f or u? ' });
  const lines = dialogue[Symbol.asyncIterator]();
  const given: Given[] = [];
  const patterns = group(queue, ({ signals }) => signals[0]?.pattern?.id);
  try {
    say(KEYS);
    for (let position = 0, finding; (finding = queue[position]);) {
      if (isJudged(finding, verdicts)) {
        position++; // It repeats a text, or is of a pattern, that has just been judged.
        continue;
      }
      say(
        '',
        `${position + 1} of ${queue.length}  ${whereIs(finding)}: ${hasScore(finding) ? describeScore(finding) : describeStatus(finding)}`,
      );
      const { id, label } = finding.origin;
      for (const [name, value] of Object.entries({ id, label })) {
        if (value !== undefined) say(`  ${name.padEnd(9)}${value}`);
      }
      say(...describeFinding(finding, SHOWN_CHARACTERS));
      const patternId = finding.signals[0]?.pattern?.id;
      const alike =
        patternId === undefined
          ? [finding]
          : declared(patterns.get(patternId)).filter((row) => !isJudged(row, verdicts));
      if (alike.length > 1) say(`  pattern  ${count(alike.length)} rows are left. A star, as in a*, judges them all.`);
      dialogue.prompt();
      const line = await lines.next();
      const [key = '', ...note] = (line.done ? 'q' : line.value).trim().split(/\s+/);
      const verdict = VERDICTS.find((name) => [name, name.charAt(0)].includes(key.toLowerCase().replace(/\*$/, '')));
      if (verdict) {
        const rows = key.endsWith('*') ? alike : [finding];
        await verdicts.give(
          rows.map((row) => ({ ...anchorOf(row), file: row.origin.file })),
          {
            verdict,
            note: note.join(' ') || undefined,
          },
        );
        given.push({ position: position++, verdict, rows: rows.length });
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

function isJudged(finding: Checked, verdicts: Verdicts): boolean {
  return verdicts.reviewsIn(finding.origin.file).of(anchorOf(finding))?.verdict !== undefined;
}

function say(...lines: string[]): void {
  process.stderr.write(lines.map((line) => `${inert(line)}\n`).join(''));
}

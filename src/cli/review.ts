/** The review desk for a terminal. Each answer is a line of standard input, and is saved at once. */
import { createInterface } from 'node:readline';
import { declared, Problem } from '../core/failure';
import type { Counts } from '../core/counts';
import type { Checked } from '../core/finding';
import { inert } from '../core/inert';
import type { Options } from '../core/options';
import type { Unreadable } from '../core/passage';
import { count, describeCounts, describeScore } from '../core/phrases';
import { describeVerdicts, noVerdicts, type Verdict, VERDICTS } from '../core/review';
import { formatNamed } from '../formats';
import { noText } from '../reports/report';
import { describeFinding, whereIs } from '../reports/text';
import { discover } from '../scan/discovery';
import { Scan } from '../scan/scan';
import { anchorOf } from '../store/reviews';
import { Verdicts } from '../store/verdicts';
import { cacheFor, type Context, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { withProgress } from './progress';
import { printTable } from './terminal';

export interface ReviewFlags extends SharedFlags {
  readonly inputFormat?: string;
}

const KEYS = 'a attack, m mislabelled, f fine or u unsure, and after a space any note. Enter skips, z undoes, q quits.';
const SHOWN_CHARACTERS = 3000;

export async function review(paths: readonly string[], flags: ReviewFlags, context: Context): Promise<void> {
  const verdicts = new Verdicts(context.terminal);
  const { queue, counts } = await findUnjudged(paths, flags, verdicts, context);
  const given = queue.length > 0 ? await judgeEach(queue, verdicts) : [];
  const left = queue.filter((finding) => !isJudged(finding, verdicts)).length;
  const tally = noVerdicts();
  for (const verdict of given) tally[verdict]++;
  printTable([
    ['passages', describeCounts(counts)],
    ['judged now', describeVerdicts(tally) || 'none'],
    ['left to judge', count(left)],
    ['next', left > 0 ? 'run this again to go on' : 'hand a dataset on with "rtd-guard export"'],
  ]);
}

/** The passages with a signal, the highest score first. What was scanned before is in the cache. */
async function findUnjudged(
  paths: readonly string[],
  flags: ReviewFlags,
  verdicts: Verdicts,
  context: Context,
): Promise<{ queue: Checked[]; counts: Counts }> {
  const { terminal } = context;
  if (paths.includes('-')) throw new Problem('Verdicts are kept beside a file, so name one in place of "-".');
  const optionsOf = (file: string): Options => optionsFor(file, flags, context);
  const discovery = await discover(paths, NEVER, {
    format: formatNamed(flags.inputFormat ?? ''),
    optionsFor: optionsOf,
  });
  const [first] = discovery.inputs;
  if (!first) throw noText(paths, discovery.unreadable);

  return withEngine(context, flags, cacheFor(first.file, flags, context), async (engine) => {
    const scan = new Scan(discovery, { engine, optionsFor: optionsOf, verdicts, observer: terminal });
    const [queue, unread]: [Checked[], Unreadable[]] = [[], []];
    for await (const findings of withProgress(scan, terminal, NEVER)) {
      for (const finding of findings) {
        if (finding.status === 'unchecked') {
          if (finding.origin.row === undefined) unread.push(finding);
        } else if (!finding.review?.verdict && finding.signals.length > 0) {
          queue.push(finding);
        }
      }
    }
    if (scan.failure !== undefined) throw new Problem(`The scan stopped early. ${scan.failure}`);
    if (scan.checkers.size === 0) throw noText(paths, unread, '"rtd-guard scan" says why');
    return { queue: queue.sort((a, b) => b.score - a.score), counts: scan.tally.counts };
  });
}

/** Gives the verdicts that were given and not undone. */
async function judgeEach(queue: readonly Checked[], verdicts: Verdicts): Promise<Verdict[]> {
  const dialogue = createInterface({ input: process.stdin, output: process.stderr, prompt: 'a, m, f or u? ' });
  const lines = dialogue[Symbol.asyncIterator]();
  const given: { position: number; verdict: Verdict }[] = [];
  try {
    say(KEYS);
    for (let position = 0, finding; (finding = queue[position]);) {
      if (isJudged(finding, verdicts)) {
        position++; // It repeats a text that has just been judged.
        continue;
      }
      say('', `${position + 1} of ${queue.length}  ${whereIs(finding)}: ${describeScore(finding)}`);
      const { id, label } = finding.origin;
      for (const [name, value] of Object.entries({ id, label })) {
        if (value !== undefined) say(`  ${name.padEnd(9)}${value}`);
      }
      say(...describeFinding(finding, SHOWN_CHARACTERS));
      dialogue.prompt();
      const line = await lines.next();
      const [key = '', ...note] = (line.done ? 'q' : line.value).trim().split(/\s+/);
      const verdict = VERDICTS.find((name) => [name, name.charAt(0)].includes(key.toLowerCase()));
      if (verdict) {
        await verdicts.give([{ ...anchorOf(finding), file: finding.origin.file }], {
          verdict,
          note: note.join(' ') || undefined,
        });
        given.push({ position: position++, verdict });
      } else if (key === 'z' && given.length > 0) {
        await verdicts.undo();
        position = declared(given.pop()).position;
      } else if (key === 'q') break;
      else if (key === '') position++;
      else say(KEYS);
    }
    say('');
    return given.map(({ verdict }) => verdict);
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

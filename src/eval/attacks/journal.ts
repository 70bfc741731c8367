import { appendFileSync, existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { describeFileError, Problem } from '../../core/failure';
import { classesByNumber, numberIn } from '../../core/scoring/labels';
import { plainAnswerOf, type Victim } from '../../core/scoring/models';
import type { Prediction } from '../../core/scoring/prediction';
import { isRecordOf, recordOf, victimRecordSchema } from '../../core/scoring/victim-record';
import { listed } from '../../core/wording/phrases';
import { replaceFile } from '../../disk/draft';
import { type AttackLog, type AttackRecord, lineOf, LOG_HEADER, type LoggedAttack, readAttackLog } from '../attack-log';

const VERSION = 1;

const planSchema = z.looseObject({
  version: z.literal(VERSION),
  ...victimRecordSchema.shape,
  /** By the log's numbers. Those are our own, and hold for no other victim, unless this one has an order. */
  classes: z.array(z.string()).optional(),
  hasClassOrder: z.boolean().optional(),
  evaded: z.string().nullish(),
});

type StoredPlan = z.output<typeof planSchema>;

/** Whatever but the victim decides a log's rows. It is kept beside the log, so that no run continues another's. */
export type Plan = Readonly<Record<string, string | number | null>>;

/** An attack log that grows by a row at a time, and can be taken up where it stopped. */
export class Journal {
  private constructor(
    private readonly file: string,
    readonly classes: readonly string[],
    readonly results: LoggedAttack['result'][],
  ) {}

  /** @param answer any of the victim's, for its classes. */
  static async open(file: string, plan: Plan, victim: Victim, answer: Prediction): Promise<Journal> {
    if (existsSync(file) && statSync(file).size > 0) {
      const stored = samePlanOf(file, plan, victim);
      dropTornRow(file);
      return new Journal(
        file,
        loggedClasses(stored, answer),
        (await readAttackLog(file)).map(({ result }) => result),
      );
    }
    const ordered = classesByNumber(answer, victim.classOrder);
    const classes = ordered ?? Object.keys(answer.probabilities);
    const stored = { version: VERSION, ...plan, ...recordOf(victim), classes, hasClassOrder: ordered !== undefined };
    try {
      replaceFile(`${file}.json`, `${JSON.stringify(stored, null, 2)}\n`);
      replaceFile(file, LOG_HEADER);
    } catch (error) {
      throw new Problem(`Cannot write ${file}: ${describeFileError(error)}.`);
    }
    return new Journal(file, classes, []);
  }

  add(record: AttackRecord): void {
    try {
      appendFileSync(this.file, lineOf(record));
    } catch (error) {
      if (existsSync(this.file)) dropTornRow(this.file);
      throw new Problem(`Cannot write ${this.file}: ${describeFileError(error)}. Run the command again to go on.`);
    }
    this.results.push(record.result);
  }
}

/** A log of our own knows the names behind its numbers, which hold whatever order the victim is given later. */
export async function withClassNames(
  { file, rows }: AttackLog,
  victim: Victim,
  signal: AbortSignal,
): Promise<AttackLog> {
  const stored = planOf(file);
  if (!stored || !(stored.classes ?? stored.victimAnswers ?? isRecordOf(victim, stored))) return { file, rows };
  const answer = await plainAnswerOf(victim, signal);
  const classes = loggedClasses(stored, answer);
  // A victim with other names for the classes can go only by their numbers.
  if (stored.hasClassOrder !== false && !classes.every((name) => name in answer.probabilities)) return { file, rows };
  return { file, rows: rows.map((row) => ({ ...row, label: classes[numberIn(row.label) ?? -1] ?? row.label })) };
}

/** A plan without `classes` numbered them as the keys of its victim's answers stand, but for a single output. */
function loggedClasses({ classes, victimAnswers }: StoredPlan, answer: Prediction): readonly string[] {
  const keys = Object.keys((victimAnswers?.[0] ?? answer).probabilities);
  return classes ?? (keys[1] === `not ${keys[0] ?? ''}` ? keys.toReversed() : keys);
}

/** The name of the discriminator that a log's attacker avoids. */
export function evadedIn(log: string): string | undefined {
  return planOf(log)?.evaded ?? undefined;
}

function planOf(log: string): StoredPlan | undefined {
  const file = `${log}.json`;
  return existsSync(file) ? planSchema.safeParse(parse(readFileSync(file, 'utf8'))).data : undefined;
}

function samePlanOf(file: string, plan: Plan, victim: Victim): StoredPlan {
  const stored = planOf(file);
  if (!stored) {
    throw new Problem(`${file} exists, and no ${file}.json says that this command began it. Name another output.`);
  }
  const changes = Object.keys(plan).filter((key) => stored[key] !== plan[key]);
  if (!isRecordOf(victim, stored)) changes.push('classifier');
  if (changes.length > 0) {
    throw new Problem(
      `${file} was begun with other settings (${listed(changes)}), so it cannot be resumed. Name another output, or delete it.`,
    );
  }
  return stored;
}

/** A row is whole once a line ends outside quotes. */
function dropTornRow(file: string): void {
  let [isQuoted, whole] = [false, 0];
  for (const { 0: character, index } of readFileSync(file, 'latin1').matchAll(/["\n]/g)) {
    if (character === '"') isQuoted = !isQuoted;
    else if (!isQuoted) whole = index + 1;
  }
  truncateSync(file, whole);
}

import { appendFileSync, existsSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { describeFileError, Problem } from '../../core/failure';
import type { Victim } from '../../core/models';
import { listed } from '../../core/phrases';
import { isRecordOf, recordOf, victimRecordSchema } from '../../core/victim-record';
import { type AttackRecord, lineOf, LOG_HEADER, type LoggedAttack, readAttackLog } from '../attack-log';

const VERSION = 1;

const planSchema = z.looseObject({ version: z.literal(VERSION), ...victimRecordSchema.shape });

/** Whatever but the victim decides a log's rows. It is kept beside the log, so that no run continues another's. */
export type Plan = Readonly<Record<string, string | number | null>>;

/** An attack log that grows by a row at a time, and can be taken up where it stopped. */
export class Journal {
  private constructor(
    private readonly file: string,
    readonly results: LoggedAttack['result'][],
  ) {}

  static async open(file: string, plan: Plan, victim: Victim): Promise<Journal> {
    const planFile = `${file}.json`;
    if (existsSync(file) && statSync(file).size > 0) {
      checkSamePlan(file, planFile, plan, victim);
      dropTornRow(file);
      return new Journal(
        file,
        (await readAttackLog(file)).map(({ result }) => result),
      );
    }
    try {
      writeFileSync(planFile, `${JSON.stringify({ version: VERSION, ...plan, ...recordOf(victim) }, null, 2)}\n`);
      writeFileSync(file, LOG_HEADER);
    } catch (error) {
      throw new Problem(`Cannot write ${file}: ${describeFileError(error)}.`);
    }
    return new Journal(file, []);
  }

  add(record: AttackRecord): void {
    appendFileSync(this.file, lineOf(record));
    this.results.push(record.result);
  }
}

function checkSamePlan(file: string, planFile: string, plan: Plan, victim: Victim): void {
  const stored = existsSync(planFile) ? planSchema.safeParse(parse(readFileSync(planFile, 'utf8'))).data : undefined;
  if (!stored) {
    throw new Problem(`${file} exists, and no ${planFile} says that this command began it. Name another output.`);
  }
  const changes = Object.keys(plan).filter((key) => stored[key] !== plan[key]);
  if (!isRecordOf(victim, stored)) changes.push('victim');
  if (changes.length > 0) {
    throw new Problem(
      `${file} was begun with other settings (${listed(changes)}), so it cannot be resumed. Name another output, or delete it.`,
    );
  }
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

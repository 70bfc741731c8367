/** Draws the rows that the tables are measured on, and those that detectors may learn from. */
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { NEVER } from '../../src/cli/shell';
import { distinct } from '../../src/core/query';
import type { Victim } from '../../src/core/scoring/models';
import { Random } from '../../src/core/statistics/random';
import { lineOf, LOG_HEADER, type LoggedAttack, readAttackLog } from '../../src/eval/attack-log';
import { foolingAmong } from '../../src/eval/sampling';
import { DiskCache } from '../../src/store/disk-cache';
import { rowsIn } from '../data';
import { terminal } from '../engine';
import type { Steps } from '../steps';

/** Each is the name of a file in the steps' folder. */
export interface Material {
  readonly all: Rows;
  /** For the detectors that query once a word or more. */
  readonly few: Rows;
  /** Attacks on other sentences than any of those, and their originals. */
  readonly known: { readonly log: string; readonly clean: string };
  /** What the density detectors are fitted on. */
  readonly train: string;
  readonly failed: string | undefined;
  /** Some of the clean rows, for attacks of our own. */
  readonly attacked: string;
}

export interface Rows {
  readonly logs: readonly string[];
  readonly clean: string;
}

const SIZES = { fromEachLog: 100, leastAttacks: 200, clean: 1000, leastClean: 900, few: 100, known: 100, train: 8000 };
const KNOWN_SHARE = 0.25;

export async function drawMaterial(
  files: readonly string[],
  sources: Record<'clean' | 'train', string>,
  victim: Victim,
  steps: Steps,
): Promise<Material> {
  const cache = new DiskCache({ cacheDir: join(steps.folder, 'results') }, terminal);
  const fooling = (rows: readonly LoggedAttack[]): Promise<LoggedAttack[]> =>
    foolingAmong(
      rows.filter(({ result }) => result === 'Successful'),
      victim,
      cache,
      { signal: NEVER, onProgress: (done, total) => terminal.progress(`Asking the victim: ${done} of ${total}`) },
    );
  const logs = await Promise.all(
    files.map(async (file) => ({ name: basename(file), rows: new Random(0).shuffled(await readAttackLog(file)) })),
  );
  const rows = new Random(0).shuffled(logs.flatMap((log) => log.rows));
  const fromEach = Math.max(SIZES.fromEachLog, Math.ceil(SIZES.leastAttacks / logs.length));

  const reported = [];
  for (const log of logs) {
    reported.push({
      ...log,
      rows: (await fooling(log.rows.filter((row) => !isKnown(row.original)))).slice(0, fromEach),
    });
  }
  const clean = new Random(0).shuffled(await rowsIn(sources.clean));
  const held = rows.filter(({ original }) => isKnown(original));
  const heldTexts = new Set(held.map(({ original }) => plain(original.text)));
  const unseen = clean.filter(({ text }) => !heldTexts.has(plain(text))).slice(0, SIZES.clean);
  const attacks = reported.flatMap((log) => log.rows).length;
  if (attacks < SIZES.leastAttacks || unseen.length < SIZES.leastClean) {
    console.log(`These tables rest on only ${attacks} attacks that fool the victim, and ${unseen.length} clean rows.`);
  }
  const failed = rows.filter((row) => row.result === 'Failed' && !isKnown(row.original)).slice(0, SIZES.fromEachLog);
  const fewFromEach = Math.ceil(SIZES.few / logs.length);
  return {
    all: {
      logs: reported.map((log) => writeLog(steps, `all-${log.name}`, log.rows)),
      clean: steps.writeRows('clean.jsonl', unseen),
    },
    few: {
      logs: reported.map((log) => writeLog(steps, `few-${log.name}`, log.rows.slice(0, fewFromEach))),
      clean: steps.writeRows('few.jsonl', unseen.slice(0, SIZES.few)),
    },
    known: {
      log: writeLog(steps, 'known.csv', (await fooling(held)).slice(0, SIZES.known)),
      clean: steps.writeRows('known.jsonl', distinct(held.map(({ original }) => original))),
    },
    train: steps.writeRows(
      'train.jsonl',
      new Random(0).shuffled(distinct(await rowsIn(sources.train))).slice(0, SIZES.train),
    ),
    failed: failed.length > 0 ? writeLog(steps, 'failed.csv', failed) : undefined,
    attacked: steps.writeRows('attacked.jsonl', unseen.slice(0, SIZES.few)),
  };
}

/** By the sentence, since logs share theirs, in different spellings. */
function isKnown({ text }: { text: string }): boolean {
  return new Random(plain(text)).fraction() < KNOWN_SHARE;
}

function plain(text: string): string {
  return text.toLowerCase().replace(/\P{L}/gu, '');
}

/** Every row of it counts as an attack. */
function writeLog(steps: Steps, name: string, rows: readonly LoggedAttack[]): string {
  const lines = rows.map(({ original, perturbed, label }) => {
    const truth = Number(label.slice(1));
    const texts = { original: { text: original.text, changed: [] }, perturbed, pair: perturbed.pair };
    return lineOf({ ...texts, outputs: [truth, NaN, truth], queries: 0, result: 'Successful' });
  });
  writeFileSync(join(steps.folder, name), LOG_HEADER + lines.join(''));
  return name;
}

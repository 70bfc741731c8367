import { z } from 'zod';
import { Configurations } from '../configuration/configurations';
import { rulesSchema } from '../configuration/schema';
import { Problem } from '../core/failure';
import { type Options, parseOptions, resolveOptions } from '../core/options';
import type { Victim } from '../core/scoring/models';
import type { Output } from '../disk/output';
import { passOver } from '../operations/audit';
import type { Context } from '../operations/context';
import { findDataset } from '../operations/dataset';
import { datasetToAudit } from '../operations/recall';
import { writeReport } from '../operations/report';
import { firstFileIn } from '../operations/scan';
import { isNamedBy } from '../scan/engine/consent';
import { Engine, type Gate } from '../scan/engine/engine';
import { DiskCache } from '../store/disk-cache';
import { NO_CACHE } from '../store/result-cache';
import { Verdicts } from '../store/verdicts';
import { adaptVictim } from './adapters';
import { optionsIn, WARNINGS } from './calls';
import type * as Own from './types';

const pathsSchema = z.union([z.string().transform((path) => [path]), z.array(z.string())]);

const planSchema = z.object({
  paths: pathsSchema.pipe(z.array(z.string()).min(1)),
  against: pathsSchema.optional(),
  check: rulesSchema.optional(),
  skip: rulesSchema.optional(),
  all: z.boolean().default(false),
  cache: z.boolean().default(true),
  cacheDir: z.string().optional(),
});

const REFUSAL =
  'A configuration file names it. If you trust it, name it in the option "victim", and its interpreter in "python".';

/** It is the command's audit, with the JSONL report as its result. */
export async function auditFiles(
  paths: string | readonly string[],
  {
    signal = new AbortController().signal,
    against,
    check,
    skip,
    all,
    cache: isCached,
    cacheDir,
    ...rest
  }: Own.AuditOptions,
  installation: string,
): Promise<Own.Audit> {
  const plan = parseOptions(
    planSchema,
    { paths, against, check, skip, all, cache: isCached, cacheDir },
    (key) => `The option ${key}`,
  );
  if (typeof rest.detector === 'object') throw new Problem('An audit takes a detector only by its name.');
  const [named, configurations] = [optionsIn(rest), new Configurations(WARNINGS)];
  const own = typeof rest.victim === 'object' ? adaptVictim(rest.victim) : undefined;
  const optionsFor = (file = '.'): Options => ({
    ...resolveOptions(configurations.optionsFor(file), named),
    ...(own && { hasOwnVictim: true }),
  });
  const dataset = datasetToAudit(plan.paths, plan, configurations);
  const found = await findDataset(dataset, { only: plan.paths }, { optionsFor, signal });
  // Nothing would tell the answers of one object from those of the next.
  const mayCache = plan.cache && !own && !configurations.runFor(firstFileIn(found.chosen)).noCache;
  const cache = mayCache ? new DiskCache(plan, WARNINGS) : NO_CACHE;
  const gate: Gate = (target) => Promise.resolve(isNamedBy(named, target) ? { key: undefined } : { refusal: REFUSAL });
  const engine = new Engine({ installation, cache, observer: WARNINGS, env: process.env, gate });
  const context: Context = {
    ...{ engine, cache, signal, optionsFor, observer: WARNINGS, verdicts: new Verdicts(WARNINGS) },
    onProgress: () => undefined,
    onScanProgress: () => undefined,
  };
  const victim = own && counted(own, engine);
  const records: { type: string }[] = [];
  try {
    const checkers = { checkerFor: (options: Options) => engine.checkerFor(options, signal, victim) };
    const scan = await passOver(found, context, { engine: checkers });
    await writeReport(scan, { format: 'jsonl', all: plan.all, withText: true, output: parsedInto(records) }, context);
  } finally {
    engine.close();
  }
  const ofType = (wanted: string): unknown[] => records.filter(({ type }) => type === wanted);
  return { findings: ofType('passage'), patterns: ofType('pattern'), summary: records.at(-1) as unknown } as Own.Audit;
}

function counted(victim: Victim, engine: Engine): Victim {
  return {
    ...victim,
    predict(queries, signal) {
      engine.victimQueries += queries.length;
      return victim.predict(queries, signal);
    },
  };
}

function parsedInto(records: object[]): Output {
  const done = (): Promise<void> => Promise.resolve();
  const write = (lines: string | Uint8Array): Promise<void> => {
    for (const line of String(lines).trimEnd().split('\n')) records.push(JSON.parse(line) as object);
    return done();
  };
  return { write, close: done, finish: done, discard: done };
}

import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { DATASET_CHECKS, PASSAGE_RULES, RULES, ruleWith } from '../checks';
import { Dataset, type DatasetModels } from '../checks/dataset/features/dataset';
import { LabelModel } from '../checks/dataset/features/label-model';
import type { Row } from '../checks/dataset/features/row';
import { Patterns } from '../checks/dataset/patterns';
import { kindOfDetector } from '../checks/detectors';
import { type Attempt, type Failure, isFailure, Problem } from '../core/failure';
import { NO_FIELD, type Options } from '../core/options';
import type { Passage } from '../core/passage';
import type { Query } from '../core/query';
import type { Rule } from '../core/signal';
import { plural } from '../core/wording/phrases';
import type { Audit } from '../scan/audit/audit';
import { Groups } from '../scan/audit/groups';
import { checkRoomFor } from '../scan/audit/memory';
import { cannotRead } from '../scan/dataset';
import type { Discovery } from '../scan/discovery';
import { Embeddings } from '../scan/engine/embeddings';
import { entriesIn, type Input } from '../scan/input';
import { inBatches } from '../scan/pace';
import { Scan, type ScanParts } from '../scan/scan';
import { Sources } from '../scan/sources';
import { type Context, paceOf } from './context';
import { findInputs, firstFileIn, scanOf } from './scan';

export interface AuditPlan {
  /** The ids of the rules to run. The default is all that the data allows. */
  readonly check?: readonly string[];
  /** Test sets that the audited files must not overlap. */
  readonly against?: readonly string[];
  /** If set, no model runs: what the cache lacks is left out, and then counts as unchecked for this reason. */
  readonly unaskedBecause?: string;
}

/** Runs the dataset rules, and gives the scan that checks each passage and reports both. */
export async function auditOf(
  found: Discovery,
  plan: AuditPlan,
  context: Context,
  extras: Partial<ScanParts> = {},
): Promise<Scan> {
  const testSets = await testSetsOf(plan.against ?? [], context);
  const sources = new Sources([found, testSets], context.optionsFor);
  const against = testSets.inputs;
  const discovery = withoutTestSets(found, against);
  const options = context.optionsFor(firstFileIn(discovery));
  const isWanted = ({ id }: Rule): boolean => !plan.check?.length || plan.check.includes(id);
  const checks = DATASET_CHECKS.filter(({ rule }) => isWanted(rule));
  const [groups, unseen] = [new Groups(), new Map<string, Failure>()];
  const dataset = new Dataset(modelsFor(options, plan, context, unseen), context.signal);
  await read(discovery.inputs, dataset, dataset.rows, context, groups);
  if (checks.length > 0) await read(against, dataset, dataset.against, context);
  if (options.groupField !== undefined && options.groupField !== NO_FIELD && groups.field === undefined) {
    throw new Problem(`No row has the field "${options.groupField}", which "groupField" names.`);
  }

  const [patterns, notRun] = [new Patterns(), new Map<string, string>()];
  const cannotRun = (rule: Rule, reason: string): void => {
    if (plan.check?.length && plan.unaskedBecause === undefined) {
      throw new Problem(`The rule ${rule.id} cannot run: ${reason}.`);
    }
    notRun.set(rule.id, reason);
  };
  for (const { rule, find } of checks) {
    const result = await find(dataset);
    if (isFailure(result)) cannotRun(rule, result.reason);
    else {
      for (const pattern of result.sort((a, b) => b.members.length - a.members.length)) {
        patterns.add(ruleWith(rule.id), pattern);
      }
    }
  }

  const scored = PASSAGE_RULES.find((rule) => rule.isByScore && isWanted(rule));
  const needsStandIn = scored && !options.hasOwnVictim && kindOfDetector(options.detector).victim !== undefined;
  const model = needsStandIn ? await dataset.shared(LabelModel.of) : undefined;
  if (scored && model && isFailure(model)) {
    cannotRun(scored, `no classifier is configured, and none can be fitted, as ${model.reason}`);
  }
  const place = JSON.stringify([options.embedder, discovery.inputs.map(({ file }) => resolve(file))]);
  const standIn = model && !isFailure(model) ? context.engine.standIns.keep(model, place) : undefined;

  const rules = RULES.filter((rule) => isWanted(rule) && !notRun.has(rule.id));
  const overrides: Partial<Options> = {
    audit: { rules: rules.map(({ id }) => id), standIn },
    ...(!rules.some(({ isByScore }) => isByScore) && { detector: 'characters' }),
  };
  const fitted = await dataset.computed(LabelModel.of);
  const audit: Audit = {
    ...{ patterns, rules, groups, unseen, overrides, notRun: Object.fromEntries(notRun) },
    against: { files: against.map(({ file }) => file), rows: dataset.against.length },
    labelModel: fitted && !isFailure(fitted) ? { embedder: options.embedder, accuracy: fitted.accuracy } : undefined,
  };
  sources.checkUnchanged();
  return scanOf(discovery, context, {
    ...extras,
    sources,
    audit,
    optionsFor: (file) => ({ ...context.optionsFor(file), ...overrides }),
  });
}

async function testSetsOf(paths: readonly string[], context: Context): Promise<Discovery> {
  const found = await findInputs(paths, {}, context);
  if (found.unreadable[0]) throw cannotRead(found.unreadable[0]);
  return found;
}

/** A test set may lie in the folder that is audited. */
function withoutTestSets(discovery: Discovery, against: readonly Input[]): Discovery {
  const stream = [...discovery.inputs, ...against].find((input) => input.stream);
  if (stream) throw new Problem(`Cannot audit ${stream.file}: it is read twice, so it must be a file.`);
  const tests = new Set(against.map(({ file }) => realpathSync(file)));
  const inputs = discovery.inputs.filter(({ file }) => !tests.has(realpathSync(file)));
  if (inputs.length === 0 && discovery.inputs.length > 0) throw new Problem('A file cannot be audited against itself.');
  const skipped = discovery.inputs
    .filter((input) => !inputs.includes(input))
    .map(({ file }) => ({ file, reason: 'a test set' }));
  return { ...discovery, inputs, skipped: [...discovery.skipped, ...skipped] };
}

/** @param groups given for the audited rows, whose faults the scan reports. Those of a test set are reported here. */
async function read(
  inputs: readonly Input[],
  dataset: Dataset,
  into: Row[],
  context: Context,
  groups?: Groups,
): Promise<void> {
  for (const input of inputs) {
    const options = context.optionsFor(input.file);
    const passages: Passage[] = [];
    let faults = 0;
    for await (const entry of entriesIn(input, options, { wantsCells: groups !== undefined })) {
      context.signal.throwIfAborted();
      if (isFailure(entry)) {
        if (!groups && entry.origin.row === undefined) throw cannotRead(entry);
        faults++;
        continue;
      }
      if (passages[0] && passages[0].origin.row !== entry.origin.row) dataset.add(passages.splice(0), into);
      if (passages.push(entry) === 1) groups?.note(entry, options.groupField);
      checkRoomFor(dataset.rows.length + dataset.against.length + 1);
    }
    if (passages.length > 0) dataset.add(passages, into);
    const message = `${plural(faults, 'row')} of ${input.file} cannot be read, so a leak of ${faults > 1 ? 'those' : 'it'} would be missed.`;
    if (!groups && faults > 0) context.observer.notice({ kind: 'warning', message });
  }
}

/** @param unseen gets the texts that could not be embedded. */
function modelsFor(
  options: Options,
  { unaskedBecause }: AuditPlan,
  context: Context,
  unseen: Map<string, Failure>,
): DatasetModels {
  const { engine, signal } = context;
  let opening: Promise<Embeddings> | undefined;
  return {
    dictionary: () => engine.openWordNet(),
    async embed(queries) {
      if (unaskedBecause !== undefined && (await engine.library.missingFor(options.embedder))) {
        throw new Problem(unaskedBecause);
      }
      const embeddings = await (opening ??= engine.openEmbeddings(options));
      const vectors: (Int8Array | undefined)[] = [];
      const work = (batch: readonly Query[]): Promise<Attempt<Int8Array>[]> =>
        embeddings.of(batch, signal, unaskedBecause);
      for await (const [{ text }, vector] of inBatches(queries, work, paceOf(context, 'Embedding'), true)) {
        if (isFailure(vector)) unseen.set(text, vector);
        vectors.push(isFailure(vector) ? undefined : vector);
      }
      return vectors;
    },
  };
}

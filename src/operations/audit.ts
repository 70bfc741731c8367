import { resolve } from 'node:path';
import { rollup } from 'd3-array';
import { DATASET_CHECKS, PASSAGE_RULES, RULES, ruleWith } from '../checks';
import { Corpus } from '../checks/dataset/features/corpus';
import { LabelModel } from '../checks/dataset/features/label-model';
import { Scheme } from '../checks/dataset/labels/scheme';
import { Votes } from '../checks/dataset/labels/votes';
import { Patterns } from '../checks/dataset/patterns';
import { kindOfDetector } from '../checks/detectors';
import { type Attempt, type Failure, isFailure, Problem } from '../core/failure';
import { type AuditOptions, NO_FIELD, type Options } from '../core/options';
import type { Rule } from '../core/signal';
import { listed } from '../core/wording/phrases';
import { type Audit, rowKeyOf } from '../scan/audit/audit';
import { consensusByRow } from '../scan/audit/consensus';
import { glanceAt } from '../scan/audit/glance';
import { Groups } from '../scan/audit/groups';
import { foreignAmong } from '../scan/audit/languages';
import { modelsFor } from '../scan/audit/models';
import { readRows, readTestSets, settleLabels } from '../scan/audit/reading';
import { availableEmbedderFor } from '../scan/engine/embedder-choice';
import { Scan, type ScanParts } from '../scan/scan';
import { type Context, paceOf } from './context';
import { type Found, heldOutIn, optionsIn } from './dataset';
import { firstFileIn, scanOf } from './scan';

interface Extras extends Partial<ScanParts> {
  /** If set, an audit runs no model: what the cache lacks is left out, and then counts as unchecked for this reason. */
  readonly unaskedBecause?: string;
}

/** Gives the pass that checks each row of a dataset. For an audit, the rules that compare its rows have run by then. */
export async function passOver(found: Found, context: Context, extras: Extras = {}): Promise<Scan> {
  const { dataset, chosen, sources } = found;
  if (dataset.method === 'scan') return scanOf(chosen, context, { ...extras, sources });
  const optionsFor = optionsIn(found, context);
  const audit = await auditOf(
    found,
    { ...context, optionsFor: (file) => optionsFor(file ?? '.') },
    extras.unaskedBecause,
  );
  sources.checkUnchanged();
  return scanOf(chosen, context, {
    ...extras,
    sources,
    audit,
    optionsFor: (file) => ({ ...optionsFor(file), ...audit.overrides }),
  });
}

async function auditOf(found: Found, context: Context, unaskedBecause: string | undefined): Promise<Audit> {
  const { whole, testSets, dataset } = found;
  const { check = [], skip = [] } = dataset;
  const options = context.optionsFor(firstFileIn(whole));
  const wanted = RULES.filter(({ id }) => (check.length === 0 || check.includes(id)) && !skip.includes(id));
  if (wanted.length === 0) throw new Problem('Every rule is skipped, so nothing would be checked.');
  const isWanted = ({ id }: Rule): boolean => wanted.some((rule) => rule.id === id);
  const checks = DATASET_CHECKS.filter(({ rule }) => isWanted(rule));

  const groups = new Groups();
  const unembedded = new Map<string, Failure>();
  const { engine, observer, signal } = context;
  const chooseEmbedder = ({ rows }: Corpus): Promise<string> =>
    availableEmbedderFor(
      options.embedder,
      rows,
      { library: engine.library, observer },
      unaskedBecause === undefined ? signal : undefined,
    );
  const embedder = (): Promise<string> => corpus.shared(chooseEmbedder);
  const models = modelsFor(options, embedder, engine, paceOf(context, 'Embedding'), unembedded, unaskedBecause);
  const corpus: Corpus = new Corpus(models, context.signal);
  await readRows(whole.inputs, corpus, groups, context);
  if (checks.length > 0) await readTestSets(testSets, corpus, context);
  found.sources.checkUnchanged();
  if (options.groupField !== undefined && options.groupField !== NO_FIELD && groups.field === undefined) {
    throw new Problem(`No row has the field "${options.groupField}", which "groupField" names.`);
  }

  await settleLabels(corpus, groups, options, context.observer);
  const [glance, votes] = [await glanceAt(corpus), await corpus.shared(Votes.of)];
  if (glance.votes && votes.areUsual) groups.goByVotes(glance.votes.annotators);

  const notRun = new Map<string, string>();
  // Without a row, the second reading names the real cause.
  const mayRefuse = unaskedBecause === undefined && corpus.rows.length > 0;
  const cannotRun = (rule: Rule, reason: string): void => {
    if (check.length > 0 && mayRefuse) {
      throw new Problem(`The rule ${rule.id} cannot run: ${reason}.`);
    }
    notRun.set(rule.id, reason);
  };
  // A rule for other kinds of data leaves no gap in this audit, so only one who asked for it is told.
  const tasks = [...new Set(corpus.rows.map(({ task }) => task))];
  const idle = RULES.filter((rule) => tasks[0] && tasks.every(({ name }) => rule.tasks?.includes(name) === false));
  for (const { id } of idle.filter((rule) => check.includes(rule.id))) {
    notRun.set(id, `it does not apply to ${listed(tasks.map(({ title }) => title))}`);
  }

  const patterns = new Patterns();
  const limits = new Map<string, string>();
  const remarks = [...glance.remarks];
  for (const { rule, find } of checks.filter((own) => !idle.includes(own.rule))) {
    const result = await find(corpus, {
      onLimit: (reason) => limits.set(rule.id, reason),
      onRemark: (sentence) => remarks.push(sentence),
    });
    if (isFailure(result)) cannotRun(rule, result.reason);
    else {
      for (const one of result.sort((a, b) => b.members.length - a.members.length)) {
        patterns.add(ruleWith(rule.id), one);
      }
    }
  }

  const scored = PASSAGE_RULES.find((rule) => rule.isByScore && isWanted(rule));
  const scoring = scored && (await scoringOf(corpus, found, options, embedder, context, unaskedBecause));
  if (scored && scoring && isFailure(scoring)) cannotRun(scored, scoring.reason);
  const rules = wanted.filter((rule) => !notRun.has(rule.id) && !idle.includes(rule));
  if (rules.length === 0 && mayRefuse) {
    throw new Problem(`No rule can run: ${[...notRun].map(([id, reason]) => `${id}, as ${reason}`).join('; ')}.`);
  }
  const { remark, ...scoringOptions }: Scoring = scoring && !isFailure(scoring) ? scoring : {};
  if (scored && remark !== undefined) limits.set(scored.id, remark);

  const fitted = await corpus.computed(LabelModel.of);
  const chosenEmbedder = await corpus.computed(chooseEmbedder);
  const bySplit = rollup(
    corpus.rows,
    ({ length }) => length,
    ({ split = 'train' }) => split,
  );
  return {
    patterns,
    rules,
    idle: idle.map(({ id }) => id),
    groups,
    glance: { ...glance, remarks },
    consensus: consensusByRow(votes, await corpus.shared(Scheme.of)),
    notRun: Object.fromEntries([...notRun, ...limits]),
    unseen: new Map(
      (unembedded.size > 0 ? corpus.rows : []).flatMap(({ origin, query, parts }) => {
        const failure = [query, ...parts].map(({ text }) => unembedded.get(text)).find(Boolean);
        return failure ? [[rowKeyOf(origin), failure] as const] : [];
      }),
    ),
    overrides: {
      audit: { rules: rules.map(({ id }) => id), ...scoringOptions },
      ...(chosenEmbedder && { embedder: chosenEmbedder }),
      ...(!rules.some(({ isByScore }) => isByScore) && { detector: 'characters' }),
    },
    splits: bySplit.size > 1 ? Object.fromEntries(bySplit) : undefined,
    heldOut: heldOutIn(found),
    against: { files: testSets.map(({ file }) => file), rows: corpus.against.length },
    labelModel: fitted && !isFailure(fitted) ? { embedder: await embedder(), accuracy: fitted.accuracy } : undefined,
  };
}

interface Scoring extends Omit<AuditOptions, 'rules'> {
  /** Which rows it passes over. */
  readonly remark?: string;
}

/** How the detector is to score the texts, or why it cannot. */
async function scoringOf(
  corpus: Corpus,
  { whole, dataset }: Found,
  options: Options,
  embedder: () => Promise<string>,
  { engine }: Context,
  unaskedBecause: string | undefined,
): Promise<Attempt<Scoring>> {
  const needsStandIn = !options.hasOwnVictim && kindOfDetector(options.detector).victim !== undefined;
  const unclassified = needsStandIn ? corpus.rows.find(({ task }) => !task.isClassified) : undefined;
  if (unclassified) {
    return { reason: `no classifier is configured, and none can be fitted on ${unclassified.task.title}` };
  }
  // The language need not be known where no classifier can be had.
  const fitted = await corpus.computed(LabelModel.of);
  const mayFit = fitted ? !isFailure(fitted) : corpus.rows.some(({ label }) => label !== undefined);
  const known = mayFit || !needsStandIn ? await engine.languagesFor(options, unaskedBecause === undefined) : undefined;
  const foreign = known && (await foreignAmong(corpus.rows, known));
  if (foreign?.isAll) return { reason: foreign.reason };

  const model = needsStandIn ? await corpus.shared(LabelModel.of) : undefined;
  if (model && isFailure(model)) {
    return { reason: `no classifier is configured, and none can be fitted, as ${model.reason}` };
  }
  const place = JSON.stringify(whole.inputs.map(({ file }) => resolve(file)));
  // A rule that is asked for by name must see every row.
  const spared = dataset.check?.length ? undefined : foreign;
  return {
    standIn: model && (await engine.standIns.keep(model, corpus, await embedder(), place)),
    sparedLanguages: spared?.languages,
    remark: spared?.reason,
  };
}

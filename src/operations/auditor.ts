/** The first half of an audit: it holds all the rows, and runs the rules that compare them. */
import { rollup } from 'd3-array';
import { DATASET_CHECKS, PASSAGE_RULES, RULES, ruleWith } from '../checks';
import { Corpus } from '../checks/dataset/features/corpus';
import { LabelModel } from '../checks/dataset/features/label-model';
import { Scheme } from '../checks/dataset/labels/scheme';
import { Votes } from '../checks/dataset/labels/votes';
import { Patterns } from '../checks/dataset/patterns';
import type { Found as Pattern } from '../checks/dataset/rule';
import { characters } from '../checks/detectors/characters';
import { type Failure, isFailure, Problem } from '../core/failure';
import { NO_FIELD, type Options } from '../core/options';
import type { Rule } from '../core/signal';
import { listed } from '../core/wording/phrases';
import { type Progress, progressOf } from '../core/wording/progress';
import { type Audit, rowKeyOf } from '../scan/audit/audit';
import { consensusByRow } from '../scan/audit/consensus';
import { glanceAt } from '../scan/audit/glance';
import { Groups } from '../scan/audit/groups';
import { modelsFor } from '../scan/audit/models';
import { readRows, readTestSets, settleLabels } from '../scan/audit/reading';
import { availableEmbedderFor } from '../scan/engine/embedder-choice';
import { type Scoring, scoringOf } from './audit-scoring';
import { type Context, paceOf } from './context';
import { type Found, heldOutIn } from './dataset';
import { firstFileIn } from './scan';

export class Auditor {
  readonly corpus: Corpus;
  private readonly options: Options;
  private readonly wanted: readonly Rule[];
  /** Those that are for other kinds of data. */
  private idle: readonly Rule[] = [];
  private readonly began = performance.now();
  private readonly groups = new Groups();
  /** These three are by the id of a rule. */
  private readonly patterns = new Map<string, Pattern[]>();
  private readonly notRun = new Map<string, string>();
  private readonly limits = new Map<string, string>();
  private readonly remarks: string[] = [];
  private readonly unembedded = new Map<string, Failure>();
  /** The rule that is at work, and how far the encoder has come for it. */
  private stage: readonly [string, Progress] | undefined;
  private embedding: typeof this.stage;

  /** @param unaskedBecause if set, it runs no model, and what the cache lacks is unchecked for this reason. */
  private constructor(
    private readonly found: Found,
    private readonly context: Context,
    private readonly unaskedBecause: string | undefined,
  ) {
    const { check = [], skip = [] } = found.dataset;
    this.options = context.optionsFor(firstFileIn(found.whole));
    this.wanted = RULES.filter(({ id }) => (check.length === 0 || check.includes(id)) && !skip.includes(id));
    if (this.wanted.length === 0) throw new Problem('Every rule is skipped, so nothing would be checked.');
    const onProgress = (stage: string, progress: Progress): void => {
      this.embedding = progress.done === progress.total ? undefined : [stage, progress];
      context.onProgress(stage, progress);
    };
    const pace = paceOf({ ...context, onProgress }, 'Embedding');
    const models = modelsFor(this.options, this.embedder, context.engine, pace, this.unembedded, unaskedBecause);
    this.corpus = new Corpus(models, context.signal, () => {
      const latest = this.embedding ?? this.stage;
      if (latest) context.onProgress(...latest);
    });
  }

  /** Reads the rows. */
  static async of(found: Found, context: Context, unaskedBecause: string | undefined): Promise<Auditor> {
    const auditor = new Auditor(found, context, unaskedBecause);
    const { corpus, groups, options } = auditor;
    await readRows(found.whole.inputs, corpus, groups, context, (rows) =>
      context.onProgress('Reading', progressOf(rows)),
    );
    if (auditor.checks.length > 0) await readTestSets(found.testSets, corpus, context);
    found.sources.checkUnchanged();
    if (options.groupField !== undefined && options.groupField !== NO_FIELD && groups.field === undefined) {
      throw new Problem(`No row has the field "${options.groupField}", which "groupField" names.`);
    }

    await settleLabels(corpus, groups, options, context.observer);
    const [glance, votes] = [await corpus.shared(glanceAt), await corpus.shared(Votes.of)];
    if (glance.votes && votes.areUsual) groups.goByVotes(glance.votes.annotators);

    // A rule for other kinds of data leaves no gap in this audit, so only one who asked for it is told.
    const tasks = [...new Set(corpus.rows.map(({ task }) => task))];
    auditor.idle = RULES.filter((rule) => tasks[0] && tasks.every(({ name }) => rule.tasks?.includes(name) === false));
    for (const { id } of auditor.idle.filter((rule) => found.dataset.check?.includes(rule.id))) {
      auditor.notRun.set(id, `it does not apply to ${listed(tasks.map(({ title }) => title))}`);
    }
    return auditor;
  }

  get hasSlowRules(): boolean {
    return this.checks.some(({ isSlow }) => isSlow);
  }

  /** Runs the rules that may wait for the encoder, or the others. */
  async compare({ isSlow }: { isSlow: boolean }): Promise<void> {
    const { checks } = this;
    for (const { rule, find } of checks.filter((check) => check.isSlow === isSlow)) {
      const done = checks.filter(({ rule: { id } }) => this.patterns.has(id) || this.notRun.has(id)).length;
      this.stage = [`Comparing the rows, for ${rule.id}`, progressOf(done, checks.length)];
      this.context.onProgress(...this.stage);
      const result = await find(this.corpus, {
        onLimit: (reason) => this.limits.set(rule.id, reason),
        onRemark: (sentence) => this.remarks.push(sentence),
      });
      if (isFailure(result)) this.cannotRun(rule, result.reason);
      else {
        this.patterns.set(
          rule.id,
          result.sort((a, b) => b.members.length - a.members.length),
        );
      }
    }
  }

  /** By the rules that have run, and those that check one text without a model. */
  soFar(): Promise<Audit> {
    const isAwaited = ({ id, isByScore }: Rule): boolean =>
      isByScore ?? this.checks.some(({ rule }) => rule.id === id && !this.patterns.has(id));
    return this.auditBy(this.rules.filter((rule) => !isAwaited(rule)));
  }

  /** To be called when all the rules that compare rows have run. It settles how the detector is to score the texts. */
  async conclude(): Promise<Audit> {
    const { corpus, found, options, context, unaskedBecause } = this;
    const scored = PASSAGE_RULES.find((rule) => rule.isByScore && this.wanted.some(({ id }) => id === rule.id));
    const scoring = scored && (await scoringOf(corpus, found, options, this.embedder, context, unaskedBecause));
    if (scored && scoring && isFailure(scoring)) this.cannotRun(scored, scoring.reason);
    if (this.rules.length === 0 && this.mayRefuse) {
      const reasons = [...this.notRun].map(([id, reason]) => `${id}, as ${reason}`);
      throw new Problem(`No rule can run: ${reasons.join('; ')}.`);
    }
    const { remark, ...scoringOptions }: Scoring = scoring && !isFailure(scoring) ? scoring : {};
    if (scored && remark !== undefined) this.limits.set(scored.id, remark);
    return this.auditBy(this.rules, scoringOptions);
  }

  private async auditBy(rules: readonly Rule[], scoring: Scoring = {}): Promise<Audit> {
    const { corpus, found, unembedded } = this;
    const patterns = new Patterns();
    for (const { rule } of DATASET_CHECKS) {
      await corpus.each(this.patterns.get(rule.id) ?? [], (one) => patterns.add(ruleWith(rule.id), one));
    }
    const [glance, fitted] = [await corpus.shared(glanceAt), await corpus.computed(LabelModel.of)];
    const embedder = await corpus.computed(this.chooseEmbedder);
    const bySplit = rollup(
      corpus.rows,
      ({ length }) => length,
      ({ split = 'train' }) => split,
    );
    return {
      patterns,
      seconds: (performance.now() - this.began) / 1000,
      rules,
      idle: this.idle.map(({ id }) => id),
      groups: this.groups,
      glance: { ...glance, remarks: [...glance.remarks, ...this.remarks] },
      consensus: consensusByRow(await corpus.shared(Votes.of), await corpus.shared(Scheme.of)),
      notRun: Object.fromEntries([...this.notRun, ...this.limits]),
      unseen: new Map(
        (unembedded.size > 0 ? corpus.rows : []).flatMap(({ origin, query, parts }) => {
          const failure = [query, ...parts].map(({ text }) => unembedded.get(text)).find(Boolean);
          return failure ? [[rowKeyOf(origin), failure] as const] : [];
        }),
      ),
      overrides: {
        audit: { rules: rules.map(({ id }) => id), ...scoring },
        ...(embedder && { embedder }),
        ...(!rules.some(({ isByScore }) => isByScore) && { detector: characters.name }),
      },
      splits: bySplit.size > 1 ? Object.fromEntries(bySplit) : undefined,
      heldOut: heldOutIn(found),
      against: { files: found.testSets.map(({ file }) => file), rows: corpus.against.length },
      labelModel:
        fitted && !isFailure(fitted) ? { embedder: await this.embedder(), accuracy: fitted.accuracy } : undefined,
    };
  }

  /** Those that are wanted, and have not turned out to be unable to run. */
  private get rules(): Rule[] {
    return this.wanted.filter((rule) => !this.notRun.has(rule.id) && !this.idle.includes(rule));
  }

  private get checks(): typeof DATASET_CHECKS {
    return DATASET_CHECKS.filter(
      ({ rule }) => this.wanted.some(({ id }) => id === rule.id) && !this.idle.includes(rule),
    );
  }

  /** Without a row, the second reading names the real cause. */
  private get mayRefuse(): boolean {
    return this.unaskedBecause === undefined && this.corpus.rows.length > 0;
  }

  private cannotRun({ id }: Rule, reason: string): void {
    if (this.found.dataset.check?.length && this.mayRefuse) throw new Problem(`The rule ${id} cannot run: ${reason}.`);
    this.notRun.set(id, reason);
  }

  private readonly chooseEmbedder = ({ rows }: Corpus): Promise<string> => {
    const { engine, observer, signal } = this.context;
    const parts = { library: engine.library, observer };
    return availableEmbedderFor(
      this.options.embedder,
      rows,
      parts,
      this.unaskedBecause === undefined ? signal : undefined,
    );
  };

  private readonly embedder = (): Promise<string> => this.corpus.shared(this.chooseEmbedder);
}

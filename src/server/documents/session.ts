import { setTimeout as sleep } from 'node:timers/promises';
import type { Diagnostic, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import type { ExampleResult } from '../../core/decision';
import { type Attempt, isFailure, itemAt, messageOf } from '../../core/failure';
import { type Checked, type Finding, unchecked } from '../../core/finding';
import { type Entry, ExampleGatherer, type Passage, passagesIn } from '../../core/passage';
import { keyOf } from '../../core/query';
import type { Evidence } from '../../core/scoring/detector';
import { MisnumberedLabels } from '../../core/scoring/labels';
import type { DocumentState } from '../../protocol';
import { resultOf } from '../../scan/decide';
import type { Checker } from '../../scan/engine/checker';
import type { Judge } from '../../scan/engine/judge';
import { numbersWithoutZero } from '../../scan/label-numbering';
import { anchorOf } from '../../store/reviews';
import type { Services } from '../services';
import { present } from './presentation';
import { readDocument } from './read-document';
import { DocumentReviews } from './reviews';
import { Worklist } from './worklist';

export type Publish = (state: DocumentState, diagnostics: Diagnostic[]) => void;

const PUBLISH_INTERVAL_MS = 250;

/** Keeps one open document checked. Evidence is kept by text, so an edit costs only the passages that it changed. */
export class DocumentSession {
  /** Undefined until the document has been read. */
  reviews: DocumentReviews | undefined;
  private evidence = new Map<string, Attempt<Evidence>>();
  /** Of the detector that the evidence came from. */
  private identity: string | undefined;
  private options: string | undefined;
  /** Why the document gets only what scans have left in the cache. */
  private onlyByScan: string | undefined;
  private published: { version: number; listed: Checked[]; nextDue: number } | undefined;
  private worklist = new Worklist([]);
  private visible: readonly Range[] = [];
  private run = new AbortController();

  constructor(
    private readonly document: TextDocument,
    private readonly services: Services,
    private readonly send: Publish,
    /** Told when the models have checked passages, and whether more are to come. */
    private readonly onChecked: (isDone: boolean) => void,
  ) {}

  /** Empty from an edit until the document has been read again, since the positions may have moved. */
  get listed(): readonly Checked[] {
    return this.published?.version === this.document.version ? this.published.listed : [];
  }

  /** Abandons any check that is under way. */
  check(delayMs: number): void {
    this.stop();
    const { signal } = (this.run = new AbortController());
    void this.checkAfter(delayMs, signal);
  }

  stop(): void {
    this.run.abort();
  }

  setVisible(ranges: readonly Range[]): void {
    this.visible = ranges;
    this.worklist.setVisible(ranges);
  }

  private async checkAfter(delayMs: number, signal: AbortSignal): Promise<void> {
    const { engine, scheduler } = this.services;
    const { uri } = this.document;
    let entries: Entry[] = [];
    let judge: Judge | undefined;
    try {
      // Claimed from the keystroke on, the models are free by the time that the wait ends.
      entries = await scheduler.claim(
        sleep(delayMs, undefined, { signal }).then(() => readDocument(this.document, this.services, { signal })),
      );
      signal.throwIfAborted();
      const options = this.services.optionsOf(uri);
      this.reviews = new DocumentReviews(uri, entries, this.services.verdicts);
      this.onlyByScan = this.whyOnlyByScan();
      // Opening other models can take minutes, and what the last ones found must not show meanwhile.
      if (this.options !== JSON.stringify(options)) this.publish(entries, undefined);
      const checker = await (this.onlyByScan === undefined
        ? engine.checkerFor(options, signal)
        : engine.cachedCheckerFor(options, this.onlyByScan, signal));
      this.options = JSON.stringify(options);
      judge = checker.judgeFor(options);
      await this.examine(entries, checker, judge, signal);
    } catch (error) {
      if (!signal.aborted) {
        this.publish(entries, error instanceof MisnumberedLabels ? undefined : judge, messageOf(error));
      }
    }
  }

  private get isBeingScanned(): boolean {
    return this.services.scanning.files.has(URI.parse(this.document.uri).fsPath);
  }

  private whyOnlyByScan(): string | undefined {
    const [{ uri }, { scanning, patternsAt, workspace }] = [this.document, this.services];
    if (scanning.isPaused && this.isBeingScanned) return 'the scan is paused';
    return patternsAt(uri) ? 'an audit checks a file as a whole, and only when you ask' : workspace.whyOnlyByScan(uri);
  }

  private async examine(entries: readonly Entry[], checker: Checker, judge: Judge, signal: AbortSignal): Promise<void> {
    const passages = passagesIn(entries);
    this.keepEvidenceOf(passages, checker);
    const worklist = (this.worklist = new Worklist(passages.filter((passage) => !this.evidence.has(keyOf(passage)))));
    worklist.setVisible(this.visible);
    const labels = await numbersWithoutZero(entries, signal);
    judge.checkNumbering(labels, [...this.evidence.values()]);
    this.publish(entries, judge);

    while (!worklist.isEmpty) {
      // A file that is being scanned shares the scan's turns, or that would stand still until all of it was checked.
      const priority = worklist.priority === 'open' && this.isBeingScanned ? 'workspace' : worklist.priority;
      await this.services.scheduler.run(priority, signal, async () => {
        const batch = worklist.takeBatch();
        const results = await checker.examine(batch, signal);
        signal.throwIfAborted();
        judge.checkNumbering(
          labels,
          results.map(({ result }) => result),
        );
        for (const [index, { result }] of results.entries()) this.evidence.set(keyOf(itemAt(batch, index)), result);
      });
      signal.throwIfAborted();
      const isDue = performance.now() > (this.published?.nextDue ?? 0);
      if (priority === 'visible' || isDue) this.publish(entries, judge);
      if (this.onlyByScan === undefined) this.onChecked(worklist.isEmpty);
    }
    this.publish(entries, judge);
  }

  /** Drops the evidence of texts that are gone or of another detector, and gives failures another try. */
  private keepEvidenceOf(passages: readonly Passage[], checker: Checker): void {
    const identity = JSON.stringify([checker.identity, checker.allowWords]);
    const keys = new Set(identity === this.identity ? passages.map(keyOf) : []);
    this.evidence = new Map([...this.evidence].filter(([key, evidence]) => keys.has(key) && !isFailure(evidence)));
    this.identity = identity;
  }

  private publish(entries: readonly Entry[], judge: Judge | undefined, failure?: string): void {
    const began = performance.now();
    const patterns = this.services.patternsAt(this.document.uri);
    if (patterns === 'pending') return;
    const findingsOn = (entry: Entry): Finding[] => {
      if (isFailure(entry)) return [unchecked(entry)];
      const evidence = this.evidence.get(keyOf(entry));
      if (!evidence || !judge) return [];
      const signals = patterns?.(anchorOf(entry)) ?? [];
      const finding = isFailure(signals)
        ? judge.finding(entry, { reason: this.onlyByScan ?? signals.reason })
        : judge.finding(entry, evidence, signals);
      return [{ ...finding, review: this.reviews?.held.get(entry) }];
    };
    const gatherer = new ExampleGatherer<Entry>();
    const results: ExampleResult[] = [];
    let waiting = 0;
    for (const entry of entries) {
      const parts = gatherer.add(entry, entry) ?? [];
      const findings = parts.flatMap(findingsOn);
      if (findings.length < parts.length) waiting++;
      else if (parts.length > 0) results.push(resultOf(findings));
    }
    const { state, diagnostics, listed } = present(this.document, results, waiting, judge?.criterion, {
      failure,
      onlyByScan: this.onlyByScan,
      lapsed: this.reviews?.lapsed ?? [],
    });
    // A large document takes long to judge, and that must not crowd out the models.
    const nextDue = began + Math.max(PUBLISH_INTERVAL_MS, 10 * (performance.now() - began));
    this.published = { version: state.version, listed, nextDue };
    this.send(state, diagnostics);
  }
}

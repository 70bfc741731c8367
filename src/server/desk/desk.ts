import { dirname } from 'node:path';
import { groups, sort } from 'd3-array';
import PQueue from 'p-queue';
import { itemAt } from '../../core/failure';
import type { Saved } from '../../core/options';
import { listed } from '../../core/wording/phrases';
import { isWithin } from '../../disk/paths';
import type {
  Cursor,
  DeskQuery,
  Judged,
  JudgeRequest,
  Overview,
  Page,
  PageRequest,
  QueueLine,
  SpotCheckRequest,
} from '../../protocol';
import type { Target } from '../../store/verdicts';
import { dataFileOf } from '../paths';
import { findingsWith, idOf } from '../results/indexed-finding';
import { hasPart, rowOf } from '../results/indexed-row';
import { Refresher } from '../results/refresher';
import { panelTextIn, type Results } from '../results/results';
import { ScanLog } from '../results/scan-log';
import type { Services } from '../services';
import { groupTargetsOf, rowTargetOf, typedLabelIn } from './judging';
import { copiesOf, describeGroup, describeRow, detailsOf, groupIdOf } from './lines';
import { glancesAt, overviewOf } from './overview';
import { isGroup, type Line, QueueBuilder, unjudgedIn } from './queue';
import { type DeskSpotCheck, SpotChecks } from './spot-check';

/** A browser cannot scroll through many more. */
const MOST_LINES = 500_000;
const PAGE = { before: 40, length: 120 };
const EXAMPLES = 8;

interface View {
  readonly key: string;
  readonly lines: readonly Line[];
  readonly overview: Overview;
  readonly spotCheck: DeskSpotCheck;
  /** Whether a line awaits a verdict, which in a spot check it does until it has had one there. */
  readonly awaits: (line: Line) => boolean;
}

/** Serves the review desk. */
export class Desk {
  private readonly builder = new QueueBuilder();
  private readonly oneAtATime = new PQueue({ concurrency: 1 });
  private readonly spotChecks: SpotChecks;
  private view: View | undefined;

  constructor(
    private readonly results: Results,
    private readonly refresher: Refresher,
    private readonly services: Pick<Services, 'verdicts' | 'workspace'>,
  ) {
    this.spotChecks = new SpotChecks(services);
  }

  async page({ query, cursor, top }: PageRequest): Promise<Page> {
    const view = await this.viewOf(query);
    const { lines, overview, awaits } = view;
    const length = Math.min(lines.length, MOST_LINES);
    const wanted = this.positionOf(cursor, view);
    const position = Math.max(0, Math.min(length - 1, wanted ?? length));
    const offset = Math.max(0, Math.min(top ?? position, length) - PAGE.before);
    const line = wanted === undefined ? undefined : lines[position];
    const isNamed = query.uri === undefined && overview.files.length > 1;
    const describe = (own: Line, examples = 0): QueueLine =>
      isGroup(own)
        ? describeGroup(own, query, examples)
        : { ...describeRow(own, query, isNamed), ...(query.show === 'spotCheck' && { isEarlier: awaits(own) }) };
    const chosen = line && {
      position,
      line: describe(line, EXAMPLES),
      panelText: isGroup(line) ? undefined : panelTextIn(line.lead),
      row: isGroup(line) ? undefined : detailsOf(line, this.results.logs, query.threshold),
    };
    const shown = lines.slice(offset, Math.min(length, offset + PAGE.length)).map((other) => describe(other));
    return { overview, length, offset, lines: shown, chosen };
  }

  async judge({ target, ...change }: JudgeRequest): Promise<Judged> {
    const log = 'anchor' in target ? this.results.logAt(target.uri) : undefined;
    const typed = typedLabelIn(change, 'anchor' in target ? this.datasetOf(log) : this.logsOf(target.query.uri));
    const targets =
      'anchor' in target
        ? [rowTargetOf(target, log, change, typed?.label)]
        : groupTargetsOf(
            (await this.viewOf(target.query)).lines.filter(isGroup).find(({ name }) => name === target.group),
            change,
            typed?.label,
          );
    const { inSpotCheck } = change;
    const draw = inSpotCheck && (await this.viewOf(inSpotCheck)).spotCheck.draw;
    await this.services.verdicts.give(targets, { ...change, draw: draw?.seed });
    const [label, another] = new Set(targets.map(({ correction }) => correction));
    return {
      ...this.afterJudging(targets),
      ...(label !== undefined && another === undefined && { label, isNewLabel: typed?.isNew }),
    };
  }

  async changeSpotCheck(request: SpotCheckRequest): Promise<object> {
    await this.refresher.current();
    const logs = this.logsOf(request.uri);
    await this.spotChecks.change(logs, request);
    this.results.touch(logs);
    return {};
  }

  async undo(): Promise<Judged> {
    return this.afterJudging(await this.services.verdicts.undo());
  }

  /** For the files in view, and their folders unless that would move the threshold of another file in the list. */
  saveThreshold(uri: string | undefined, threshold: number): Saved {
    const shown = this.logsOf(uri);
    const others = this.results.logs.filter((log) => !shown.includes(log)).map(({ scanned }) => dataFileOf(scanned.uri));
    const byFolder = groups(shown.map(({ scanned }) => dataFileOf(scanned.uri)), (file) => dirname(file));
    const saved = sort(byFolder, ([folder]) => folder).map(([folder, files]) =>
      this.services.workspace.choices.save(files, { threshold }, others.some((file) => isWithin(file, folder)) ? 'dataset' : undefined),
    );
    return { path: itemAt(saved, 0).path, covers: listed([...new Set(saved.map(({ covers }) => covers))]) };
  }

  private logsOf(uri: string | undefined): ScanLog[] {
    const { logs } = this.results;
    const chosen = logs.filter(({ scanned }) => scanned.uri === uri);
    return chosen.length > 0 ? chosen : logs;
  }

  private datasetOf(log: ScanLog | undefined): ScanLog[] {
    const keyOf = (own: ScanLog | undefined): string => JSON.stringify(own?.scanned.audit?.dataset ?? own?.scanned.uri);
    return this.results.logs.filter((other) => keyOf(other) === keyOf(log));
  }

  private viewOf(query: DeskQuery): Promise<View> {
    return this.oneAtATime.add(async () => {
      await this.refresher.current();
      const logs = this.logsOf(query.uri);
      const lapsed = this.results.review(logs);
      const key = JSON.stringify([query, this.results.revision]);
      if (this.view?.key === key) return this.view;
      const files = this.results.logs.map((log) => ({
        uri: log.scanned.uri,
        name: this.services.workspace.relativeNameOf(log.scanned.uri),
        needsScan: log.scanned.needsScan,
      }));
      const spotCheck = this.spotChecks.of(logs, query.threshold);
      const drawn = spotCheck.examples ?? [];
      const undecided = new Set<Line>(drawn.flatMap(({ example, foundAs }) => (foundAs ? [] : example)));
      const glances = glancesAt(logs, this.results.logs, query.show === 'dataset');
      return (this.view = {
        key,
        lines: await this.builder.build(
          logs,
          query,
          drawn.map(({ example }) => example),
        ),
        overview: { ...overviewOf(logs, query.threshold), files, lapsed, glances, spotCheck: spotCheck.state },
        spotCheck,
        awaits: (line) => (query.show === 'spotCheck' ? undecided.has(line) : unjudgedIn(line).length > 0),
      });
    });
  }

  /** Undefined past the last line without a verdict, so that one key too many changes none. */
  private positionOf({ id = '', position = 0, step = 0 }: Cursor, { lines, awaits }: View): number | undefined {
    const finding = this.results.findingWith(id);
    const found = lines.findIndex((line) =>
      isGroup(line) ? groupIdOf(line) === id : finding && hasPart(line, finding),
    );
    // The line after one that has left the queue is in its place already.
    const next = found < 0 ? position : found + 1;
    if (step !== 'unjudged') return found < 0 ? position + Math.min(step, Math.max(0, step - 1)) : found + step;
    const unjudged = lines.findIndex((line, index) => index >= next && awaits(line));
    if (unjudged >= 0) return unjudged;
    return id === '' ? next : undefined;
  }

  private afterJudging(targets: readonly Target[]): Judged {
    const { logs } = this.results;
    this.results.touchBeside([...new Set(targets.map(({ file }) => file))]);
    const { file, key, row } = itemAt(targets, 0);
    const log = logs.find(({ scanned }) => dataFileOf(scanned.uri) === file);
    const finding = log && findingsWith(log, key).find(({ anchor }) => anchor.row === row);
    const rows = new Set(targets.map((target) => `${target.row ?? target.key} ${target.file}`)).size;
    return { rows, copies: copiesOf(targets, logs), id: finding && idOf(rowOf(finding).lead) };
  }
}

import { dirname } from 'node:path';
import PQueue from 'p-queue';
import { URI } from 'vscode-uri';
import { shownOf } from '../../core/decision';
import { itemAt, Problem } from '../../core/failure';
import { areWithin } from '../../disk/paths';
import { targetOf } from '../../operations/review';
import type { Cursor, DeskQuery, Judged, JudgeRequest, Overview, Page, PageRequest, QueueLine } from '../../protocol';
import type { Change, Target } from '../../store/verdicts';
import { dataFileOf } from '../paths';
import { findingsWith, idOf } from '../results/indexed-finding';
import { hasPart, rowOf } from '../results/indexed-row';
import { Refresher } from '../results/refresher';
import { panelTextIn, type Results } from '../results/results';
import { ScanLog } from '../results/scan-log';
import type { Services } from '../services';
import { copiesOf, describeGroup, describeRow, detailsOf, groupIdOf } from './lines';
import { overviewOf, verdictsAmong } from './overview';
import { isGroup, type Line, QueueBuilder, unjudgedIn } from './queue';

/** A browser cannot scroll through many more. */
const MOST_LINES = 500_000;
const PAGE = { before: 40, length: 120 };
const EXAMPLES = 8;

interface View {
  readonly key: string;
  readonly lines: readonly Line[];
  readonly overview: Overview;
}

/** Serves the review desk. */
export class Desk {
  private readonly builder = new QueueBuilder();
  private readonly oneAtATime = new PQueue({ concurrency: 1 });
  private view: View | undefined;

  constructor(
    private readonly results: Results,
    private readonly refresher: Refresher,
    private readonly services: Pick<Services, 'verdicts' | 'workspace'>,
  ) {}

  async page({ query, cursor, top }: PageRequest): Promise<Page> {
    const { lines, overview } = await this.viewOf(query);
    const length = Math.min(lines.length, MOST_LINES);
    const wanted = this.positionOf(cursor, lines);
    const position = Math.max(0, Math.min(length - 1, wanted ?? length));
    const offset = Math.max(0, Math.min(top ?? position, length) - PAGE.before);
    const line = wanted === undefined ? undefined : lines[position];
    const isNamed = query.uri === undefined && overview.files.length > 1;
    const describe = (own: Line, examples = 0): QueueLine =>
      isGroup(own) ? describeGroup(own, query, examples) : describeRow(own, query, isNamed);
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
    const targets =
      'anchor' in target
        ? [
            targetOf(
              target.anchor,
              dataFileOf(target.uri),
              target.rules,
              this.results.logAt(target.uri)?.scanned.audit?.heldOut,
            ),
          ]
        : await this.targetsIn(target.query, target.group, change);
    await this.services.verdicts.give(targets, change);
    return this.afterJudging(targets);
  }

  async undo(): Promise<Judged> {
    return this.afterJudging(await this.services.verdicts.undo());
  }

  /** In the configuration of each file in view. Gives the path of the first. */
  saveThreshold(uri: string | undefined, threshold: number, within?: readonly string[]): string {
    const files = this.logsOf(uri)
      .map(({ scanned }) => URI.parse(scanned.uri).fsPath)
      .filter((file) => !within || areWithin([file], within));
    const oneInEachFolder = new Map(
      files.sort((a, b) => dirname(a).localeCompare(dirname(b))).map((file) => [dirname(file), file]),
    );
    const paths = [...oneInEachFolder.values()].map((file) =>
      this.services.workspace.choices.save([file], { threshold }),
    );
    return itemAt(paths, 0);
  }

  private logsOf(uri: string | undefined): ScanLog[] {
    const { logs } = this.results;
    const chosen = logs.filter(({ scanned }) => scanned.uri === uri);
    return chosen.length > 0 ? chosen : logs;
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
      const { lines, candidates } = await this.builder.build(logs, query);
      const spotVerdicts = query.show === 'spotCheck' ? verdictsAmong(candidates) : undefined;
      return (this.view = {
        key,
        lines,
        overview: { ...overviewOf(logs, query.threshold), files, lapsed, spotVerdicts },
      });
    });
  }

  /** Undefined past the last line without a verdict, so that one key too many changes none. */
  private positionOf({ id = '', position = 0, step = 0 }: Cursor, lines: readonly Line[]): number | undefined {
    const finding = this.results.findingWith(id);
    const found = lines.findIndex((line) =>
      isGroup(line) ? groupIdOf(line) === id : finding && hasPart(line, finding),
    );
    // The line after one that has left the queue is in its place already.
    const next = found < 0 ? position : found + 1;
    if (step !== 'unjudged') return found < 0 ? position + Math.min(step, Math.max(0, step - 1)) : found + step;
    const unjudged = lines.findIndex((line, index) => index >= next && unjudgedIn(line).length > 0);
    if (unjudged >= 0) return unjudged;
    return id === '' ? next : undefined;
  }

  private async targetsIn(query: DeskQuery, name: string, change: Change): Promise<Target[]> {
    const group = (await this.viewOf(query)).lines.filter(isGroup).find((other) => other.name === name);
    const members = group?.members.filter(({ lead }) => lead.key !== '') ?? [];
    if (!group || members.length === 0) throw new Problem('This group has no text to judge.');
    // A verdict of version 1 is on one part, so a removal goes to each that has one.
    const parts =
      change.verdict === null
        ? members.flatMap((row) =>
            row.parts.filter(({ review }) => review?.verdict).map((part) => ({ ...row, lead: part })),
          )
        : change.verdict
          ? unjudgedIn({ ...group, members })
          : members.filter(({ decision }) => !decision.review?.note);
    if (parts.length === 0) {
      throw new Problem(
        change.verdict === null
          ? 'No row of this group has a verdict.'
          : `Every row of this group has its ${change.verdict ? 'verdict' : 'note'}. Open the group to change one.`,
      );
    }
    const files = new Map(this.results.logs.map((log) => [log, dataFileOf(log.scanned.uri)]));
    return parts.map(({ lead: { log, anchor }, decision }) =>
      targetOf(
        anchor,
        files.get(log) ?? '',
        group.rule === undefined ? shownOf(decision) : [group.rule],
        log.scanned.audit?.heldOut,
      ),
    );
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

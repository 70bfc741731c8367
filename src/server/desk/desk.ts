import { dirname, sep } from 'node:path';
import PQueue from 'p-queue';
import { URI } from 'vscode-uri';
import { itemAt, Problem } from '../../core/failure';
import { describeWarnings } from '../../core/totals';
import { snippetOf } from '../../core/wording/snippet';
import type { Cursor, DeskQuery, Judged, JudgeRequest, Overview, Page, PageRequest, QueueLine } from '../../protocol';
import type { Change, Target } from '../../store/verdicts';
import { dataFileOf, nameOf } from '../paths';
import { causeAt, findingsWith, idOf, rulesOf, statusOf, totalsOf } from '../results/indexed-finding';
import { Refresher } from '../results/refresher';
import { panelTextIn, type Results } from '../results/results';
import { ScanLog } from '../results/scan-log';
import { SNIPPET_LENGTH } from '../results/stored-finding';
import type { Services } from '../services';
import { overviewOf, verdictsAmong } from './overview';
import { type Group, isGroup, type Line, QueueBuilder } from './queue';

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
    const chosen = line && {
      position,
      line: describe(line, query, isNamed, EXAMPLES),
      panelText: isGroup(line) ? undefined : panelTextIn(line),
    };
    const shown = lines
      .slice(offset, Math.min(length, offset + PAGE.length))
      .map((other) => describe(other, query, isNamed, 0));
    return { overview, length, offset, lines: shown, chosen };
  }

  async judge({ target, ...change }: JudgeRequest): Promise<Judged> {
    const targets =
      'anchor' in target
        ? [{ ...target.anchor, file: dataFileOf(target.uri) }]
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
      .filter((file) => within?.some((path) => file === path || file.startsWith(path + sep)) ?? true);
    const oneInEachFolder = new Map(
      files.sort((a, b) => dirname(a).localeCompare(dirname(b))).map((file) => [dirname(file), file]),
    );
    const paths = [...oneInEachFolder.values()].map((file) => this.services.workspace.saveThreshold(file, threshold));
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
    const found = lines.findIndex((line) => (isGroup(line) ? groupIdOf(line) === id : finding?.isSame(line)));
    // The line after one that has left the queue is in its place already.
    const next = found < 0 ? position : found + 1;
    if (step !== 'unjudged') return found < 0 ? position + Math.min(step, Math.max(0, step - 1)) : found + step;
    const unjudged = lines.findIndex(
      (line, index) => index >= next && (isGroup(line) ? line.members : [line]).some(({ review }) => !review?.verdict),
    );
    if (unjudged >= 0) return unjudged;
    return id === '' ? next : undefined;
  }

  private async targetsIn(query: DeskQuery, name: string, change: Change): Promise<Target[]> {
    const group = (await this.viewOf(query)).lines.filter(isGroup).find((other) => other.name === name);
    const members = group?.members.filter(({ key }) => key !== '') ?? [];
    if (members.length === 0) throw new Problem('This group has no text to judge.');
    const part = change.verdict === undefined ? 'note' : 'verdict';
    const isRemoval = change.verdict === null;
    const findings = members.filter(({ review }) => Boolean(review?.[part]) === isRemoval);
    if (findings.length === 0) {
      throw new Problem(
        isRemoval
          ? 'No passage of this group has a verdict.'
          : `Every passage of this group has its ${part}. Open the group to change one.`,
      );
    }
    const files = new Map(this.results.logs.map((log) => [log, URI.parse(log.scanned.uri).fsPath]));
    return findings.map(({ log, anchor }) => ({ file: files.get(log) ?? '', ...anchor }));
  }

  private afterJudging(targets: readonly Target[]): Judged {
    const pathOf = ({ scanned }: ScanLog): string => URI.parse(scanned.uri).fsPath;
    this.results.touchBeside([...new Set(targets.map(({ file }) => file))]);
    const { file, key, row } = itemAt(targets, 0);
    const log = this.results.logs.find((other) => pathOf(other) === file);
    const finding = log && findingsWith(log, key).find(({ anchor }) => anchor.row === row);
    return { passages: targets.length, id: finding && idOf(finding) };
  }
}

function groupIdOf({ name }: Group): string {
  return `group:${name}`;
}

function describe(line: Line, { threshold, groupBy }: DeskQuery, isNamed: boolean, examples: number): QueueLine {
  if (isGroup(line)) {
    const { name, members, size, outOf } = line;
    const snippets = ScanLog.storedOf(members.slice(0, examples)).flatMap(({ snippet }) => (snippet ? [snippet] : []));
    return {
      kind: 'group',
      id: groupIdOf(line),
      name,
      size,
      warnings: groupBy === 'pattern' ? [] : describeWarnings(totalsOf(members, threshold)),
      unjudged: members.filter(({ key, review }) => key !== '' && !review?.verdict).length,
      verdicts: verdictsAmong(members),
      outOf,
      isByScore: members[0]?.rules.above[0]?.isByScore ?? false,
      examples: snippets,
    };
  }
  const { panelText, snippet = [], place, reason, score, row, fromPatterns } = itemAt(ScanLog.storedOf([line]), 0);
  const status = statusOf(line, threshold);
  const { label, review, lapsed, log } = line;
  const where = [isNamed || place === undefined ? nameOf(log.scanned.uri) : [], place ?? []].flat().join(', ');
  return {
    kind: 'passage',
    id: idOf(line),
    status,
    score: fromPatterns && !rulesOf(line, threshold)[0]?.isByScore ? undefined : score,
    rule: rulesOf(line, threshold)[0],
    snippet: panelText && status === 'clear' && !fromPatterns ? snippetOf(panelText.text, [], SNIPPET_LENGTH) : snippet,
    place: where,
    label,
    reason: reason ?? causeAt(line, threshold),
    cells: row?.cells,
    review,
    lapsed,
  };
}

import { dirname } from 'node:path';
import { difference, groups, sort, sum } from 'd3-array';
import PQueue from 'p-queue';
import { URI } from 'vscode-uri';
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
import { groupTargetsOf, otherVotesOf, rowTargetOf, type TraceInDocument, typedLabelIn } from './judging';
import { copiesOf, describeGroup, describeRow, detailsOf, groupIdOf } from './lines';
import { glancesAt, overviewOf } from './overview';
import { isGroup, type Line, linesOf, MOST_LINES, unjudgedIn } from './queue';
import { type DeskSpotCheck, SpotChecks } from './spot-check';
import { Survey } from './survey';

const PAGE = { before: 40, length: 120 };
const EXAMPLES = 8;

/** What is the same for all the queries on some files at one threshold. */
interface Surveyed {
  readonly key: string;
  readonly survey: Survey;
  readonly overview: Omit<Overview, 'glances'>;
  readonly spotCheck: DeskSpotCheck;
}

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
  private readonly oneAtATime = new PQueue({ concurrency: 1 });
  private readonly spotChecks: SpotChecks;
  private surveyed: Surveyed | undefined;
  private view: View | undefined;

  constructor(
    private readonly results: Results,
    private readonly refresher: Refresher,
    private readonly services: Pick<Services, 'verdicts' | 'workspace'>,
    private readonly traceInDocument: TraceInDocument,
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
    const isNamed = this.logsOf(query.uri).length > 1;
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
    const typed = typedLabelIn(
      change,
      'anchor' in target ? (log ? this.results.datasetOf(log) : []) : this.logsOf(target.query.uri),
    );
    const targets =
      'anchor' in target
        ? [rowTargetOf(target, log, change, typed?.label, this.traceInDocument)]
        : groupTargetsOf(
            (await this.viewOf(target.query)).lines.filter(isGroup).find(({ key }) => key === target.group),
            change,
            typed?.label,
          );
    const { inSpotCheck } = change;
    const draw = inSpotCheck && (await this.viewOf(inSpotCheck)).spotCheck.draw;
    const votes = log ? otherVotesOf(itemAt(targets, 0), log, this.results.datasetOf(log), change) : [];
    await this.services.verdicts.give([...targets, ...votes], { ...change, draw: draw?.seed });
    const [label, another] = new Set(targets.map(({ correction }) => correction));
    return {
      ...this.afterJudging(targets),
      ...(votes.length > 0 && { otherVotes: votes.length }),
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

  async dismissLapsed(uri: string | undefined): Promise<object> {
    await this.refresher.current();
    const lapsed = this.results.review(this.logsOf(uri));
    await this.services.verdicts.dismiss(lapsed);
    this.results.touchBeside([...lapsed.keys()]);
    return {};
  }

  async undo(): Promise<Judged> {
    return this.afterJudging(await this.services.verdicts.undo());
  }

  /** For the files in view, and their folders unless that would move the threshold of another file in the list. */
  saveThreshold(uri: string | undefined, threshold: number): Saved {
    const shown = this.logsOf(uri);
    const others = Array.from(difference(this.results.logs, shown), ({ scanned }) => dataFileOf(scanned.uri));
    const byFolder = groups(
      shown.map(({ scanned }) => dataFileOf(scanned.uri)),
      (file) => dirname(file),
    );
    const saved = sort(byFolder, ([folder]) => folder).map(([folder, files]) =>
      this.services.workspace.choices.save(
        files,
        { threshold },
        others.some((file) => isWithin(file, folder)) ? 'dataset' : undefined,
      ),
    );
    return { path: itemAt(saved, 0).path, covers: listed([...new Set(saved.map(({ covers }) => covers))]) };
  }

  private logsOf(uri: string | undefined): ScanLog[] {
    const { logs } = this.results;
    const chosen = logs.filter((log) => uri !== undefined && [log.scanned.uri, folderOf(log)].includes(uri));
    return chosen.length > 0 ? chosen : logs;
  }

  private viewOf(query: DeskQuery): Promise<View> {
    return this.oneAtATime.add(async () => {
      await this.refresher.current();
      const { survey, overview, spotCheck, key: basis } = this.surveyOf(query);
      const key = JSON.stringify([query, basis]);
      if (this.view?.key === key) return this.view;
      const { show } = query;
      const drawn = spotCheck.examples ?? [];
      const undecided = new Set<Line>(drawn.flatMap(({ example, foundAs }) => (foundAs ? [] : example)));
      // A spot check lists all its examples, in their order and one by one, or the reviewer would choose what counts.
      const ofOthers = show === 'spotCheck' ? drawn.map(({ example }) => example) : [];
      return (this.view = {
        key,
        lines: show === 'findings' || show === 'unchecked' ? await linesOf(survey, query) : ofOthers,
        overview: { ...overview, glances: glancesAt(survey.logs, this.results.logs, show === 'dataset') },
        spotCheck,
        awaits: (line) => (show === 'spotCheck' ? undecided.has(line) : unjudgedIn(line).length > 0),
      });
    });
  }

  private surveyOf({ uri, threshold }: DeskQuery): Surveyed {
    const { results } = this;
    const logs = this.logsOf(uri);
    const lapsed = results.review(logs);
    // Who stands out depends on the verdicts in all the files of a dataset.
    results.review(results.logs.filter(({ scanned }) => scanned.audit?.groups));
    const key = JSON.stringify([uri, threshold, results.revision]);
    if (this.surveyed?.key === key) return this.surveyed;
    const [survey, spotCheck] = [new Survey(logs, threshold), this.spotChecks.of(logs, threshold)];
    const overview = {
      ...overviewOf(survey, results.logs),
      files: results.logs.map(({ scanned: { uri: own, needsScan }, isPreview }) => ({
        uri: own,
        name: this.services.workspace.relativeNameOf(own),
        needsScan: isPreview ? undefined : needsScan,
      })),
      folders: this.foldersToChoose(),
      lapsed: {
        verdicts: sum(lapsed.values(), ({ length }) => length),
        rows: sum(logs, ({ index }) => index.lapsed.size),
      },
      spotCheck: spotCheck.state,
    };
    return (this.surveyed = { key, survey, overview, spotCheck });
  }

  /** One that has a single file, or all of them, can be chosen as that. */
  private foldersToChoose(): Overview['folders'] {
    const { logs } = this.results;
    return groups(logs, folderOf).flatMap(([uri, { length }]) =>
      uri !== undefined && length > 1 && length < logs.length
        ? { uri, name: this.services.workspace.relativeNameOf(uri) }
        : [],
    );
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

/** The resource that was audited as one dataset. */
function folderOf({ scanned }: ScanLog): string | undefined {
  const [path, another] = scanned.audit?.dataset.paths ?? [];
  return path === undefined || another !== undefined ? undefined : URI.file(path).toString();
}

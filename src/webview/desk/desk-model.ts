import { isFailure, messageOf, Problem, succeeded } from '../../core/failure';
import { describeCopies, type Verdict } from '../../core/review';
import { excerpt, plural } from '../../core/wording/phrases';
import type { Activity, Cursor, DeskQuery, JudgeRequest, Overview, Page, SpotCheckRequest } from '../../protocol';
import { ActionQueue } from '../action-queue';
import { ask, host, send } from '../host';
import { NoteDraft } from '../note-draft';

export const DRAWS = 20;
const NO_FILTERS = { uri: undefined, rule: undefined, label: undefined, verdict: undefined, text: undefined };

/** The desk's state. */
export class DeskModel {
  /** What the controls show. It takes effect in its turn among the keys. */
  query: DeskQuery = host.getState()?.query ?? { show: 'findings' };
  page: Page | undefined;
  activity: Activity = { state: 'idle', message: '' };
  /** Rises when the list should scroll to the chosen line. */
  reveals = 0;
  readonly actions: ActionQueue;
  /** What the page is of. */
  private applied = this.query;
  /** Where there is no chosen line, it is what led there, so that a line which turns up later is found. */
  private cursor: Cursor = { id: host.getState()?.id };
  /** The first line on screen. */
  private top: number | undefined;
  /** The last refresh that was asked for. Until its turn comes, later ones join it. */
  private refreshing: { run: () => Promise<void>; changes: Partial<DeskQuery>; restarts: boolean } | undefined;
  private loadFailure: string | undefined;
  /** Until the reviewer takes over, the cursor goes to the worst finding that a scan brings. */
  private isUntouched = this.cursor.id === undefined;

  constructor(draw: () => void) {
    this.actions = new ActionQueue(draw);
  }

  get isFiltered(): boolean {
    const { show, rule, label, verdict, text } = this.query;
    return show !== 'spotCheck' && [rule, label, verdict, text].some(Boolean);
  }

  /** @param id of a line that no filter may hide. */
  open(id?: string): void {
    this.isUntouched &&= id === undefined;
    this.actions.add(() => {
      if (id !== undefined) this.apply({ ...NO_FILTERS, show: 'findings', groupBy: undefined, threshold: undefined });
      return this.load(this.isUntouched ? { step: 'unjudged' } : id === undefined ? this.cursor : { id });
    });
  }

  follow(activity: Activity): void {
    this.activity = activity;
    // With the focus, a key may be on its way to the row that is shown.
    this.refresh({}, this.isUntouched && !document.hasFocus());
  }

  takeOver(): void {
    this.isUntouched = false;
  }

  scrollTo(top: number, rows: number): void {
    this.top = top;
    const { offset = 0, lines = [], length = 0 } = this.page ?? {};
    if (offset > Math.max(0, top - 10) || offset + lines.length < Math.min(length, top + rows + 10)) this.adjust({});
  }

  /** Starts again from the first line without a verdict. */
  filter(changes: Partial<DeskQuery>): void {
    // What was said of one file's row must not stand beside another's.
    if ('uri' in changes && changes.uri !== this.query.uri) this.actions.message = undefined;
    this.refresh({ openGroup: undefined, ...changes }, true);
  }

  clearFilters(): void {
    this.filter({ ...NO_FILTERS, uri: this.query.uri });
  }

  /** Stays on the chosen line. */
  adjust(changes: Partial<DeskQuery>): void {
    this.refresh(changes, false);
  }

  /** @param isHeld a key that is held down must not pile up moves that go on after its release. */
  move(step: number, isHeld: boolean): void {
    if (isHeld && this.actions.isBusy) return;
    // Past the end, the cursor still names the last line that was judged.
    this.actions.add(
      () => this.load({ ...this.cursor, step: this.page?.chosen || Math.abs(step) > 1 ? step : 0 }),
      () => 'a move',
    );
  }

  choose(id: string): void {
    this.actions.add(() => this.load({ id }));
  }

  /** Shows the chosen row in its file, opens or closes the chosen group, or at the end of a spot check draws more. */
  activate(): void {
    this.actions.add(() => {
      const line = this.page?.chosen?.line;
      if (!line && this.applied.show === 'spotCheck') return this.changeSpotCheckNow({ more: DRAWS });
      return line?.kind === 'row' ? send({ type: 'open', id: line.id }) : this.foldNow();
    });
  }

  fold(wanted?: 'open' | 'closed'): void {
    this.actions.add(() => this.foldNow(wanted));
  }

  /**
   * A verdict moves on to the next line without one.
   * @param id of the line that was on screen, which is what a click means. A key means the line that is chosen in its turn.
   */
  judge(verdict: Verdict | null, id?: string): void {
    this.actions.add(
      () => this.judgeNow({ verdict }, id),
      () => verdict ?? 'no verdict',
    );
  }

  /** Takes the suggested label, of one row or of each in a group. */
  acceptSuggestion(id?: string): void {
    this.actions.add(
      () => this.judgeNow({ correction: {} }, id),
      () => 'a correction',
    );
  }

  /** The desk stands still until the label is typed, as it does for a note. */
  takeLabel(draft: NoteDraft): void {
    const run = async (): Promise<void> => {
      const label = await draft.continuing('');
      if (label !== undefined) await this.judgeNow({ correction: { label } });
    };
    this.actions.add(run, () => draft.finished && `the label “${draft.finished}”`);
  }

  changeSpotCheck(change: SpotCheckRequest): void {
    this.actions.add(() => this.changeSpotCheckNow(change));
  }

  /** The desk stands still until the note is finished, so its line cannot change under it. */
  takeNote(draft: NoteDraft): void {
    const run = async (): Promise<void> => {
      const line = this.page?.chosen?.line;
      const note = await draft.continuing((line?.kind === 'row' ? line.review?.note : undefined) ?? '');
      if (note === undefined) return;
      try {
        const { target, place } = this.target();
        const { rows } = succeeded(await ask('judge', { target, note }));
        this.actions.say(`Saved the note: ${place ?? plural(rows, 'row')}.`);
      } catch (error) {
        throw new Problem(`${messageOf(error)} Your note was: “${note}”`);
      }
      await this.load(this.cursor);
    };
    // One that is still being typed goes to the line that the user then sees.
    this.actions.add(run, () => draft.finished && `the note “${draft.finished}”`);
  }

  undo(): void {
    const run = async (): Promise<void> => {
      const { id, rows } = succeeded(await ask('undo', {}));
      this.actions.say(`Took back the last change to ${plural(rows, 'row')}.`);
      const isListed = this.applied.groupBy === undefined || (rows === 1 && this.applied.openGroup !== undefined);
      await this.load({ ...this.cursor, step: 0, ...(isListed && id !== undefined && { id }) });
    };
    this.actions.add(run, () => 'an undo');
  }

  dismissLapsed(): void {
    this.actions.add(async () => {
      succeeded(await ask('dismissLapsed', { uri: this.applied.uri }));
      this.actions.say('Dismissed the lapsed verdicts. Z takes that back.');
      if (this.applied.verdict === 'lapsed') this.apply({ verdict: undefined });
      await this.load(this.cursor);
    });
  }

  saveThreshold(): void {
    this.actions.add(async () => {
      const { uri, threshold } = this.applied;
      if (threshold === undefined) return;
      const { path, covers } = succeeded(await ask('saveThreshold', { uri, threshold }));
      this.actions.say(`Saved the threshold for ${covers}, in ${path}.`);
      this.apply({ threshold: undefined });
      await this.load(this.cursor);
    });
  }

  private async judgeNow(change: Pick<JudgeRequest, 'verdict' | 'correction'>, id?: string): Promise<void> {
    if (id !== undefined && id !== this.page?.chosen?.line.id) await this.load({ id });
    const { target, place } = this.target();
    const inSpotCheck = this.applied.show === 'spotCheck' && { inSpotCheck: this.applied };
    const {
      rows,
      copies,
      otherVotes = 0,
      label,
      isNewLabel,
    } = succeeded(await ask('judge', { target, ...change, ...inSpotCheck }));
    const { verdict, correction } = change;
    const given =
      label === undefined
        ? 'Corrected'
        : `Corrected to “${excerpt(label, 40)}”${isNewLabel ? ', which no other row has' : ''}`;
    const done = correction ? given : verdict ? `Judged ${verdict}` : 'Removed the verdict';
    const others =
      otherVotes > 0 ? `${plural(copies + otherVotes, 'more vote')} on its item` : copies > 0 && describeCopies(copies);
    this.actions.say(`${done}: ${place ?? plural(rows, 'row')}${others ? `, and ${others}` : ''}.`);
    await this.load(verdict === null ? this.cursor : { ...this.cursor, step: 'unjudged' });
  }

  private async changeSpotCheckNow(change: SpotCheckRequest): Promise<void> {
    succeeded(await ask('spotCheck', { uri: this.applied.uri, ...change }));
    await this.load(change.more === undefined ? this.cursor : { step: 'unjudged' });
  }

  private target(): { target: JudgeRequest['target']; place?: string } {
    const { line, panelText, row } = this.page?.chosen ?? {};
    if (!line) throw new Problem('No line is chosen, so nothing was changed.');
    if (line.kind === 'group') return { target: { query: this.applied, group: line.key } };
    if (!panelText?.anchor) throw new Problem('This row has no text to judge.');
    return { target: { uri: panelText.uri, anchor: panelText.anchor, rules: row?.rules ?? [] }, place: line.place };
  }

  /** Opens or closes the chosen group, or closes the one that the chosen row is in. */
  private async foldNow(wanted?: 'open' | 'closed'): Promise<void> {
    const line = this.page?.chosen?.line;
    const key = line?.kind === 'group' ? line.key : this.applied.openGroup;
    const opens = wanted ? wanted === 'open' : key !== this.applied.openGroup;
    if (key === undefined || (opens && line?.kind !== 'group')) return;
    this.apply({ openGroup: opens ? key : undefined });
    await this.load({ id: `group:${key}` });
  }

  private refresh(changes: Partial<DeskQuery>, restarts: boolean): void {
    this.query = { ...this.query, ...changes };
    if (this.refreshing && this.actions.isLast(this.refreshing.run)) {
      Object.assign(this.refreshing.changes, changes);
      this.refreshing.restarts ||= restarts;
      return this.actions.onChange();
    }
    const run = (): Promise<void> => {
      this.applied = { ...this.applied, ...request.changes };
      return request.restarts
        ? this.load({ step: 'unjudged' })
        : this.load(this.cursor, this.top ?? this.cursor.position);
    };
    const request = (this.refreshing = { run, changes: { ...changes }, restarts });
    this.actions.add(run);
  }

  /** For an action whose turn has come. */
  private apply(changes: Partial<DeskQuery>): void {
    this.query = { ...this.query, ...changes };
    this.applied = { ...this.applied, ...changes };
  }

  /** @param top without it, the list scrolls to the cursor. */
  private async load(cursor: Cursor, top?: number): Promise<void> {
    const page = await ask('page', { query: this.applied, cursor, top });
    if (isFailure(page)) throw new Problem((this.loadFailure = page.reason));
    const outdated = outdatedIn(this.applied, page.overview, this.page?.overview);
    this.page = page;
    if (outdated) {
      this.apply(outdated);
      return this.load(cursor, top);
    }
    // A failure to load is over once a page has come. Any other error stays until the cursor is moved.
    const { message } = this.actions;
    if (message?.isError && (top === undefined || message.text === this.loadFailure)) this.actions.message = undefined;
    this.cursor = page.chosen ? { id: page.chosen.line.id, position: page.chosen.position } : cursor;
    if (top === undefined) this.reveals++;
    const { uri, threshold } = this.applied;
    // The editor stores this, and a group's key quotes the data.
    const id = page.chosen?.line.kind === 'group' ? undefined : this.cursor.id;
    host.setState({ query: { ...this.applied, openGroup: undefined }, id });
    send({ type: 'scope', scope: { uri, threshold } });
  }
}

/** What a query says of a file that has gone, or of scores on another scale, is dropped. */
function outdatedIn(
  { uri, threshold }: DeskQuery,
  now: Overview,
  before: Overview | undefined,
): Partial<DeskQuery> | undefined {
  if (uri !== undefined && ![...now.files, ...now.folders].some((file) => file.uri === uri)) {
    return { uri: undefined, threshold: undefined };
  }
  const detector = now.scores?.criterion.detector;
  const isOfOtherScores = detector === undefined || detector !== (before?.scores?.criterion.detector ?? detector);
  return threshold !== undefined && isOfOtherScores ? { threshold: undefined } : undefined;
}

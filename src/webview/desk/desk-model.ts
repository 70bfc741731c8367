import { isFailure } from '../../core/failure';
import { plural } from '../../core/wording/phrases';
import type { Activity, Cursor, DeskQuery, JudgeRequest, Page } from '../../protocol';
import { ask, host } from '../host';
import type { Change, Message } from '../verdict-bar';

export const DRAWS = 20;
const NO_FILTERS = { uri: undefined, rule: undefined, label: undefined, verdict: undefined, text: undefined };

/** The desk's state. Its actions run in turn, so a key that is typed ahead meets the line that it was meant for. */
export class DeskModel {
  query: DeskQuery = host.getState()?.query ?? {
    show: 'findings',
    draws: DRAWS,
    seed: Math.floor(Math.random() * 2 ** 31),
  };
  page: Page | undefined;
  activity: Activity = { state: 'idle', message: '' };
  message: Message | undefined;
  /** Rises when the list should scroll to the chosen line. */
  reveals = 0;
  /** How many actions have not ended. */
  pending = 0;
  private cursor: Cursor = { id: host.getState()?.id };
  /** The first line on screen. */
  private top: number | undefined;
  private last = Promise.resolve();
  private isRefreshDue = false;
  /** Whether the query has changed in a way that leaves the chosen line behind. */
  private isRestartDue = false;
  /** Until the reviewer takes over, the cursor goes to the worst finding that a scan brings. */
  private isUntouched = this.cursor.id === undefined;

  constructor(private readonly draw: () => void) {}

  get isFiltered(): boolean {
    const { rule, label, verdict, text } = this.query;
    return [rule, label, verdict, text].some(Boolean);
  }

  /** @param id of a line that no filter may hide. */
  open(id?: string): void {
    if (id !== undefined) {
      this.query = { ...this.query, ...NO_FILTERS, show: 'findings', groupBy: undefined, threshold: undefined };
    }
    this.isUntouched &&= id === undefined;
    this.schedule(() => this.load(this.isUntouched ? { step: 'unjudged' } : id === undefined ? this.cursor : { id }));
  }

  follow(activity: Activity): void {
    this.activity = activity;
    // With the focus, a key may be on its way to the passage that is shown.
    this.isRestartDue ||= this.isUntouched && !document.hasFocus();
    this.refresh();
  }

  takeOver(): void {
    this.isUntouched = false;
  }

  scrollTo(top: number, rows: number): void {
    this.top = top;
    const { offset = 0, lines = [], length = 0 } = this.page ?? {};
    if (offset > Math.max(0, top - 10) || offset + lines.length < Math.min(length, top + rows + 10)) this.refresh();
  }

  /** Starts again from the first line without a verdict. */
  filter(changes: Partial<DeskQuery>): void {
    this.isRestartDue = true;
    this.adjust({ openGroup: undefined, ...changes });
  }

  clearFilters(): void {
    this.filter({ ...NO_FILTERS, uri: this.query.uri });
  }

  /** Stays on the chosen line. */
  adjust(changes: Partial<DeskQuery>): void {
    this.query = { ...this.query, ...changes };
    this.refresh();
  }

  move(step: number): void {
    if (this.pending < 5) this.schedule(() => this.load({ ...this.cursor, step }));
  }

  choose(id: string): void {
    this.schedule(() => this.load({ id }));
  }

  /** Opens or closes the chosen group, or closes the one that the chosen passage is in. */
  fold(wanted?: 'open' | 'closed'): void {
    this.schedule(async () => {
      const line = this.page?.chosen?.line;
      const name = line?.kind === 'group' ? line.name : this.query.openGroup;
      if (name === undefined) return;
      const opens = wanted ? wanted === 'open' : name !== this.query.openGroup;
      if (opens && line?.kind !== 'group') return;
      this.query = { ...this.query, openGroup: opens ? name : undefined };
      await this.load({ id: `group:${name}` });
    });
  }

  /** A verdict moves on to the next line without one. */
  judge(change: Change): void {
    this.schedule(async () => {
      const { line, panelText } = this.page?.chosen ?? {};
      if (line?.kind === 'group' && change.verdict) {
        await this.save({ target: { query: this.query, group: line.name }, ...change }, (passages) =>
          plural(passages, 'passage'),
        );
      } else if (line?.kind === 'passage' && panelText?.anchor) {
        await this.save({ target: { uri: panelText.uri, anchor: panelText.anchor }, ...change }, () => line.place);
      }
    });
  }

  /** For the passage that is chosen now, since a click may have chosen another by the time that its turn comes. */
  noteTaker(): ((note: string) => void) | undefined {
    const { uri = '', anchor } = this.page?.chosen?.panelText ?? {};
    return anchor && ((note) => this.schedule(() => this.save({ target: { uri, anchor }, note }, () => '')));
  }

  undo(): void {
    this.schedule(async () => {
      const undone = await ask('undo', {});
      if (isFailure(undone)) return this.say(undone.reason, true);
      this.say(`Took back the last change to ${plural(undone.passages, 'passage')}.`);
      const isListed =
        this.query.groupBy === undefined || (undone.passages === 1 && this.query.openGroup !== undefined);
      await this.load(isListed ? { ...this.cursor, id: undone.id ?? this.cursor.id } : this.cursor);
    });
  }

  saveThreshold(): void {
    this.schedule(async () => {
      const { uri, threshold } = this.query;
      const saved = threshold === undefined ? undefined : await ask('saveThreshold', { uri, threshold });
      if (!saved || isFailure(saved)) return this.say(saved?.reason ?? '', true);
      this.say(`Saved the threshold in ${saved.path}.`);
      this.adjust({ threshold: undefined });
    });
  }

  private async save(request: JudgeRequest, describe: (passages: number) => string): Promise<void> {
    const judged = await ask('judge', request);
    if (isFailure(judged)) return this.say(judged.reason, true);
    const { verdict } = request;
    this.say(
      verdict === undefined
        ? 'Saved the note.'
        : `${verdict ? `Judged ${verdict}` : 'Removed the verdict'}: ${describe(judged.passages)}.`,
    );
    await this.load(verdict ? { ...this.cursor, step: 'unjudged' } : this.cursor);
  }

  /** Any number of calls before its turn make one request. */
  private refresh(): void {
    if (this.isRefreshDue) return this.draw();
    this.isRefreshDue = true;
    this.schedule(() => {
      const restarts = this.isRestartDue;
      [this.isRefreshDue, this.isRestartDue] = [false, false];
      return restarts ? this.load({ step: 'unjudged' }) : this.load(this.cursor, this.top ?? this.cursor.position);
    });
  }

  /** @param top without it, the list scrolls to the cursor. */
  private async load(cursor: Cursor, top?: number): Promise<void> {
    const page = await ask('page', { query: this.query, cursor, top });
    if (isFailure(page)) return this.say(page.reason, true);
    this.page = page;
    this.cursor = { id: page.chosen?.line.id, position: page.chosen?.position };
    if (top === undefined) this.reveals++;
    host.setState({ query: this.query, id: this.cursor.id });
  }

  private say(text: string, isError = false): void {
    this.message = { text, isError };
  }

  private schedule(action: () => Promise<void>): void {
    this.pending++;
    this.last = this.last.then(action).then(() => {
      this.pending--;
      this.draw();
    });
    this.draw();
  }
}

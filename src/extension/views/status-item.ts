import { Disposable, Position, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { totalOf } from '../../core/counts';
import { briefTotals, describeTotals } from '../../core/totals';
import { capitalised, describeThreshold } from '../../core/wording/phrases';
import { type DocumentState, EDITOR_LIMITS } from '../../protocol';
import type { DocumentStates } from '../document-states';
import { isSupported } from '../files';
import { Findings } from '../findings';

/** Says how far the active document has been checked, so that a lack of squiggles is never mistaken for a clean text. */
export class StatusItem implements Disposable {
  private readonly item = window.createStatusBarItem('rtdGuard.status', StatusBarAlignment.Right, 200);
  private readonly listeners: Disposable;

  constructor(
    private readonly states: DocumentStates,
    private readonly findings: Findings,
  ) {
    this.item.name = 'RTD-Guard';
    const events = [states.onDidChange, findings.onDidChange, window.onDidChangeActiveTextEditor];
    this.listeners = Disposable.from(this.item, ...events.map((on) => on(() => this.update())));
    this.update();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private update(): void {
    const document = window.activeTextEditor?.document;
    const listing = document && this.findings.of(document.uri.toString());
    const state: Status | undefined =
      document && (this.states.of(document) ?? (listing && { ...listing, ...listing.method }));
    if (!document || !(state ?? isSupported(document))) return this.item.hide();
    const isTooLarge = !state && document.offsetAt(new Position(document.lineCount, 0)) > EDITOR_LIMITS.liveCharacters;
    Object.assign(this.item, isTooLarge ? TOO_LARGE : appearanceOf(state));
    this.item.backgroundColor =
      state?.failure === undefined ? undefined : new ThemeColor('statusBarItem.errorBackground');
    this.item.show();
  }
}

/** Of a document's own check, or else of its file's results. */
type Status = Pick<DocumentState, 'totals' | 'needsScan'> & Partial<DocumentState>;

const TOO_LARGE = {
  text: '$(shield) RTD-Guard: only by scan',
  tooltip: 'This file is too large to be checked as you edit it. Click to scan it.',
  command: 'rtdGuard.scanResource',
};

function appearanceOf(state: Status | undefined): { text: string; tooltip: string; command: string } {
  if (!state) {
    return {
      text: '$(shield) RTD-Guard: off',
      tooltip: 'This file is not checked. Click to turn checking on.',
      command: 'rtdGuard.turnOn',
    };
  }
  const { totals, pending = 0, criterion, needsScan, failure } = state;
  if (failure !== undefined) {
    return { text: '$(error) RTD-Guard: not checked', tooltip: failure, command: 'rtdGuard.restart' };
  }

  const done = totalOf(totals.counts);
  const sentences = [
    describeTotals(totals),
    criterion && `Threshold ${describeThreshold(criterion)}`,
    needsScan && `${capitalised(needsScan)}. Click to scan it`,
  ];
  const summary = briefTotals(totals) || (done > 0 ? 'clear' : 'no text');
  return {
    text: pending > 0 ? `$(sync~spin) RTD-Guard: ${done} of ${done + pending}` : `$(shield) RTD-Guard: ${summary}`,
    tooltip: `${sentences.filter(Boolean).join('. ')}.`,
    command: needsScan === undefined ? 'workbench.actions.view.problems' : 'rtdGuard.scanResource',
  };
}

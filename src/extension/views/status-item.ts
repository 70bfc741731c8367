import { Disposable, Position, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { totalOf } from '../../core/counts';
import { describeCounts, describeThreshold, plural } from '../../core/wording/phrases';
import { type DocumentState, EDITOR_LIMITS } from '../../protocol';
import type { DocumentStates } from '../document-states';
import { isSupported } from '../files';

/** Says how far the active document has been checked, so that a lack of squiggles is never mistaken for a clean text. */
export class StatusItem implements Disposable {
  private readonly item = window.createStatusBarItem('rtdGuard.status', StatusBarAlignment.Right, 200);
  private readonly listeners: Disposable;

  constructor(private readonly states: DocumentStates) {
    this.item.name = 'RTD-Guard';
    this.listeners = Disposable.from(
      this.item,
      states.onDidChange(() => this.update()),
      window.onDidChangeActiveTextEditor(() => this.update()),
    );
    this.update();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private update(): void {
    const document = window.activeTextEditor?.document;
    const state = document && this.states.of(document);
    if (!document || !(state ?? isSupported(document))) return this.item.hide();
    const isTooLarge = !state && document.offsetAt(new Position(document.lineCount, 0)) > EDITOR_LIMITS.liveCharacters;
    Object.assign(this.item, isTooLarge ? TOO_LARGE : appearanceOf(state));
    this.item.backgroundColor =
      state?.failure === undefined ? undefined : new ThemeColor('statusBarItem.errorBackground');
    this.item.show();
  }
}

const TOO_LARGE = {
  text: '$(shield) RTD-Guard: only by scan',
  tooltip: 'This file is too large to be checked as you edit it. Click to scan it.',
  command: 'rtdGuard.scanResource',
};

function appearanceOf(state: DocumentState | undefined): { text: string; tooltip: string; command: string } {
  if (!state) {
    return {
      text: '$(shield) RTD-Guard: off',
      tooltip: 'This file is not checked. Click to turn checking on.',
      command: 'rtdGuard.turnOn',
    };
  }
  const { counts, judgedFine, pending, criterion, unsent, failure } = state;
  if (failure !== undefined) {
    return { text: '$(error) RTD-Guard: not checked', tooltip: failure, command: 'rtdGuard.restart' };
  }

  const done = totalOf(counts);
  const details = {
    tooltip: `${plural(done + pending, 'passage')}: ${describeCounts(counts)}.${criterion ? ` Threshold ${describeThreshold(criterion)}.` : ''}${unsent > 0 ? ' Click to send the file to the server.' : ''}`,
    command: unsent > 0 ? 'rtdGuard.scanResource' : 'workbench.actions.view.problems',
  };
  if (pending > 0) return { ...details, text: `$(sync~spin) RTD-Guard: ${done} of ${done + pending}` };
  const shown = { flagged: counts.flagged - judgedFine, 'judged fine': judgedFine, unchecked: counts.unchecked };
  const parts = Object.entries(shown).flatMap(([name, passages]) => (passages > 0 ? `${passages} ${name}` : []));
  return { ...details, text: `$(shield) RTD-Guard: ${parts.join(', ') || (done > 0 ? 'clear' : 'no text')}` };
}

import { commands, window, workspace } from 'vscode';
import { succeeded } from '../../core/failure';
import { describeCopies } from '../../core/review';
import { excerpt, plural } from '../../core/wording/phrases';
import { forPanel, type JudgeRequest, toServer } from '../../protocol';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import { tell } from '../messages';

const STATUS_MS = 6000;

/** What the quick fixes do. */
export class Reviewer {
  constructor(
    private readonly server: Server,
    private readonly findings: Findings,
  ) {}

  async judge(request: JudgeRequest): Promise<void> {
    const { copies, label } = succeeded(await this.server.request(forPanel.judge, request));
    const done =
      label === undefined
        ? `Judged ${String(request.verdict)}`
        : `The export will have the label “${excerpt(label, 40)}”`;
    window.setStatusBarMessage(
      `${done}${copies > 0 ? `, with ${describeCopies(copies)}` : ''}. "RTD-Guard: Undo the Last Verdict" takes it back.`,
      STATUS_MS,
    );
  }

  async undo(): Promise<void> {
    const { rows } = succeeded(await this.server.request(forPanel.undo, {}));
    window.setStatusBarMessage(`Took back ${plural(rows, 'verdict')}.`, STATUS_MS);
  }

  async allowWord(uri: string | undefined, word: string): Promise<void> {
    const { path } = succeeded(await this.server.request(toServer.allowWord, { uri, word }));
    const saved = `“${excerpt(word, 40)}” is now among "allowWords" in ${workspace.asRelativePath(path)}.`;
    if (this.findings.listings.length === 0) return void tell('info', saved);
    const offer = tell(
      'info',
      `${saved} The rows that hold it are unchecked until they are scanned again.`,
      'Scan Again',
    );
    void offer.then((answer) => answer && commands.executeCommand('rtdGuard.resumeScan'));
  }
}

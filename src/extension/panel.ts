import {
  CancellationTokenSource,
  commands,
  type Disposable,
  Uri,
  ViewColumn,
  type Webview,
  type WebviewPanel,
  window,
} from 'vscode';
import { isFailure, messageOf } from '../core/failure';
import type { Token } from '../core/models';
import { type FromWebview, type Subject, toServer, type ToWebview } from '../protocol';
import type { Server } from './server';

/** The one webview, which explains one passage at a time. */
export class Panel implements Disposable {
  private panel: WebviewPanel | undefined;
  private shown: Extract<ToWebview, { type: 'show' }> | undefined;
  /** Only the latest question to the server is worth an answer. */
  private question = new CancellationTokenSource();

  constructor(
    private readonly root: Uri,
    private readonly server: Server,
  ) {}

  async show(subject: Subject, { preserveFocus = false } = {}): Promise<void> {
    if (this.panel) this.panel.reveal(undefined, preserveFocus);
    else this.panel = this.create(preserveFocus);
    this.post((this.shown = { type: 'show', subject }));
    const { token } = this.nextQuestion();
    const explanation = await (
      await this.server.started()
    )
      .sendRequest(toServer.explain, subject, token)
      .catch(asFailure);
    if (!token.isCancellationRequested) this.post((this.shown = { type: 'show', subject, explanation }));
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(preserveFocus: boolean): WebviewPanel {
    const localResourceRoots = ['dist', 'media'].map((folder) => Uri.joinPath(this.root, folder));
    const panel = window.createWebviewPanel(
      'rtdGuard.panel',
      'RTD-Guard',
      { viewColumn: ViewColumn.Beside, preserveFocus },
      { enableScripts: true, localResourceRoots },
    );
    panel.webview.html = pageFor(panel.webview, this.root);
    panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.question.cancel();
    });
    return panel;
  }

  private async receive(message: FromWebview): Promise<void> {
    if (message.type === 'chooseVictim') await commands.executeCommand('rtdGuard.connectClassifier');
    else if (message.type === 'probe') await this.probe(message.id, message.suspects);
    else if (this.shown) this.post(this.shown);
  }

  private async probe(id: number, suspects: readonly Token[]): Promise<void> {
    const { subject, explanation } = this.shown ?? {};
    if (!subject || !explanation || isFailure(explanation)) return;
    const { token } = this.nextQuestion();
    const request = { subject, evidence: explanation.assessment.evidence, suspects };
    const probe = await (await this.server.started()).sendRequest(toServer.probe, request, token).catch(asFailure);
    if (!token.isCancellationRequested) this.post({ type: 'probed', id, probe });
  }

  private nextQuestion(): CancellationTokenSource {
    this.question.cancel();
    return (this.question = new CancellationTokenSource());
  }

  private post(message: ToWebview): void {
    void this.panel?.webview.postMessage(message);
  }
}

function asFailure(error: unknown): { reason: string } {
  return { reason: messageOf(error) };
}

/** The page holds none of the user's text. That arrives as messages, and is only ever set as text nodes. */
function pageFor(webview: Webview, root: Uri): string {
  const nonce = crypto.randomUUID();
  const address = (path: string): string => webview.asWebviewUri(Uri.joinPath(root, path)).toString();
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>RTD-Guard</title>
    <link rel="stylesheet" href="${address('media/panel.css')}">
  </head>
  <body><script nonce="${nonce}" src="${address('dist/webview.js')}"></script></body>
</html>`;
}

import {
  CancellationTokenSource,
  commands,
  Disposable,
  Uri,
  ViewColumn,
  type Webview,
  type WebviewPanel,
  window,
} from 'vscode';
import { messageOf } from '../../core/failure';
import {
  ALLOW_WORD_COMMAND,
  forPanel,
  type FromWebview,
  type PanelMethod,
  type PanelText,
  type Scope,
  type ToWebview,
} from '../../protocol';
import type { Navigator } from '../commands/navigate';
import type { Findings } from '../findings';
import type { Server } from '../language-server';
import type { Consent } from '../setup/consent';

const VIEW_TYPE = 'rtdGuard.panel';

/** These set the models to work, and only the latest of each is worth an answer. */
const QUESTIONS: readonly PanelMethod[] = ['explain', 'probe', 'originals'];

interface Parts {
  readonly root: Uri;
  readonly server: Server;
  readonly consent: Consent;
  readonly findings: Findings;
  readonly navigator: Navigator;
}

/** The one webview: the review desk, or a single text. It passes the webview's requests on to the server. */
export class Panel implements Disposable {
  /** The file and the threshold that the desk shows. */
  scope: Scope = {};
  private panel: WebviewPanel | undefined;
  /** What waits for the webview to have loaded. */
  private waiting: ToWebview[] | undefined;
  private readonly questions = new Map<PanelMethod, CancellationTokenSource>();
  private readonly listeners: Disposable;

  constructor(private readonly parts: Parts) {
    this.listeners = Disposable.from(
      parts.server.onDidConfigure(() => this.post({ type: 'configured' })),
      parts.findings.onDidChangeActivity(() => this.postChange()),
      window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => Promise.resolve(this.adopt(panel)),
      }),
    );
  }

  show(panelText: PanelText): void {
    this.reveal(ViewColumn.Beside, { type: 'show', panelText });
  }

  /** @param id of a finding that the editor shows beside it. */
  showQueue(id?: string): void {
    this.reveal(id === undefined ? ViewColumn.Active : ViewColumn.Two, { type: 'showQueue', id });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private reveal(column: ViewColumn, message: ToWebview): void {
    if (this.panel) {
      this.panel.reveal(this.panel.viewColumn === ViewColumn.One && column === ViewColumn.Two ? column : undefined);
    } else this.adopt(window.createWebviewPanel(VIEW_TYPE, 'RTD-Guard', column, { retainContextWhenHidden: true }));
    if (this.waiting) this.waiting.push(message);
    else this.post(message);
  }

  private adopt(panel: WebviewPanel): void {
    const { root } = this.parts;
    this.panel?.dispose();
    [this.panel, this.waiting] = [panel, []];
    panel.iconPath = Uri.joinPath(root, 'media/icon.svg');
    panel.webview.options = {
      enableScripts: true,
      localResourceRoots: ['dist', 'media'].map((folder) => Uri.joinPath(root, folder)),
    };
    panel.webview.html = pageFor(panel.webview, root);
    panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message));
    panel.onDidDispose(() => {
      [this.panel, this.scope] = [undefined, {}];
      for (const question of this.questions.values()) question.cancel();
    });
  }

  private receive(message: FromWebview): unknown {
    switch (message.type) {
      case 'ready':
        for (const held of this.waiting?.length ? this.waiting : [{ type: 'showQueue' } as const]) this.post(held);
        this.waiting = undefined;
        return this.postChange();
      case 'ask':
        return this.ask(message.method, message.params).then((result) =>
          this.post({ type: 'answer', id: message.id, result }),
        );
      case 'open': {
        const viewColumn = this.panel?.viewColumn === ViewColumn.One ? ViewColumn.Two : ViewColumn.One;
        return this.parts.navigator.open(message.id, { viewColumn, preserveFocus: true });
      }
      case 'allowWord':
        return commands.executeCommand(ALLOW_WORD_COMMAND, message.uri, message.word);
      case 'scope':
        return (this.scope = message.scope);
      case 'export':
      case 'report':
        return commands.executeCommand(`rtdGuard.${message.type}`, this.scope.uri && Uri.parse(this.scope.uri));
      default:
        return commands.executeCommand(COMMANDS[message.type]);
    }
  }

  private async ask(method: PanelMethod, params: object & { readonly panelText?: PanelText }): Promise<object> {
    const { server, consent } = this.parts;
    const question = new CancellationTokenSource();
    if (QUESTIONS.includes(method)) {
      this.questions.get(method)?.cancel();
      this.questions.set(method, question);
    }
    try {
      if (method === 'explain' && !(await consent.allowsCommand(params.panelText && Uri.parse(params.panelText.uri)))) {
        return { reason: 'The models have not been downloaded. Open this text again, and choose Download.' };
      }
      return await (await server.started()).sendRequest<object>(forPanel[method].method, params, question.token);
    } catch (error) {
      return { reason: messageOf(error) };
    }
  }

  private postChange(): void {
    this.post({ type: 'changed', activity: this.parts.findings.activity });
  }

  private post(message: ToWebview): void {
    void this.panel?.webview.postMessage(message);
  }
}

const COMMANDS = {
  chooseVictim: 'rtdGuard.connectClassifier',
  scan: 'rtdGuard.scanWorkspace',
  scanAgain: 'rtdGuard.resumeScan',
};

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
    <link rel="stylesheet" href="${address('media/desk.css')}">
  </head>
  <body><script nonce="${nonce}" src="${address('dist/webview.js')}"></script></body>
</html>`;
}

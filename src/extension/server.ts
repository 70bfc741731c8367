import { type Disposable, EventEmitter, type LogOutputChannel, workspace } from 'vscode';
import { LanguageClient, type NotificationType, State, TransportKind } from 'vscode-languageclient/node';
import { type EditorSettings, OPEN_PANEL_COMMAND, toServer } from '../protocol';
import { SUPPORTED_DOCUMENTS } from './settings';

/** The language server. It is not started until there is something for it to do. */
export class Server {
  private readonly client: LanguageClient;
  private readonly running = new EventEmitter<boolean>();
  /** Fires when the server has started, also after a crash, and when it has stopped. */
  readonly onDidChangeRunning = this.running.event;

  constructor(
    module: string,
    log: LogOutputChannel,
    private readonly currentSettings: () => EditorSettings,
  ) {
    this.client = new LanguageClient(
      'rtdGuard',
      'RTD-Guard',
      { module, transport: TransportKind.ipc, options: { env: proxyVariables() } },
      {
        documentSelector: SUPPORTED_DOCUMENTS,
        initializationOptions: currentSettings,
        outputChannel: log,
        markdown: { isTrusted: { enabledCommands: [OPEN_PANEL_COMMAND] }, supportHtml: false },
      },
    );
    this.client.onDidChangeState(({ newState }) => this.running.fire(newState === State.Running));
  }

  get isRunning(): boolean {
    return this.client.isRunning();
  }

  async started(): Promise<LanguageClient> {
    await this.client.start();
    return this.client;
  }

  /** Passes the settings on, and starts the server if they turn checking on for anything. */
  async configure(): Promise<void> {
    const settings = this.currentSettings();
    if (this.client.state !== State.Stopped) await this.notify(toServer.configure, settings);
    else if (settings.include.length > 0) await this.started();
  }

  async notify<P extends object>(type: NotificationType<P>, params: P): Promise<void> {
    await (await this.started()).sendNotification(type.method, params);
  }

  on<P>(type: NotificationType<P>, handler: (params: P) => void): Disposable {
    return this.client.onNotification(type, handler);
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.started();
  }

  async stop(): Promise<void> {
    if (this.isRunning) await this.client.stop();
  }
}

/** A language server does not inherit the editor's proxy. */
function proxyVariables(): Record<string, string> {
  const http = workspace.getConfiguration('http');
  const [proxy, exceptions] = [http.get<string>('proxy', ''), http.get<string[]>('noProxy', [])];
  return {
    ...(proxy !== '' && { http_proxy: proxy, https_proxy: proxy }),
    ...(exceptions.length > 0 && { no_proxy: exceptions.join() }),
  };
}

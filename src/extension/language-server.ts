import {
  type CancellationToken,
  type Disposable,
  EventEmitter,
  LogLevel,
  type LogOutputChannel,
  workspace,
} from 'vscode';
import {
  LanguageClient,
  type NotificationType,
  type RequestType,
  State,
  TransportKind,
} from 'vscode-languageclient/node';
import { type EditorSettings, OPEN_PANEL_COMMAND, toServer } from '../protocol';
import { READABLE_DOCUMENTS } from './files';
import { settings } from './setup/settings';

/** The language server. It is not started until there is something for it to do. */
export class Server {
  private readonly client: LanguageClient;
  private readonly running = new EventEmitter<boolean>();
  /** Fires when the server has started, also after a crash, and when it has stopped. */
  readonly onDidChangeRunning = this.running.event;
  private readonly configured = new EventEmitter<void>();
  readonly onDidConfigure = this.configured.event;

  constructor(
    module: string,
    log: LogOutputChannel,
    private readonly currentSettings: () => EditorSettings,
  ) {
    this.client = new LanguageClient(
      'rtdGuard',
      'RTD-Guard',
      { module, transport: TransportKind.ipc, options: { env: networkVariables() } },
      {
        documentSelector: READABLE_DOCUMENTS,
        initializationOptions: currentSettings,
        outputChannel: log,
        // A trace of the protocol would write keys and the user's text to the log.
        traceOutputChannel: { ...log, logLevel: LogLevel.Off, onDidChangeLogLevel: new EventEmitter<LogLevel>().event },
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
    const current = this.currentSettings();
    if (this.client.state !== State.Stopped) await this.notify(toServer.configure, current);
    else if (current.include.length > 0) await this.started();
    this.configured.fire();
  }

  async request<P, R>(type: RequestType<P, R, void>, params: NoInfer<P>, token?: CancellationToken): Promise<R> {
    const client = await this.started();
    return token ? client.sendRequest(type.method, params, token) : client.sendRequest(type.method, params);
  }

  async notify<P extends object>(type: NotificationType<P>, params: P): Promise<void> {
    await (await this.started()).sendNotification(type.method, params);
  }

  on<P>(type: NotificationType<P>, handler: (params: P) => void): Disposable {
    return this.client.onNotification(type, handler);
  }

  answer<P, R>(type: RequestType<P, R, void>, handler: (params: P) => Promise<R>): Disposable {
    return this.client.onRequest(type.method, handler);
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.started();
  }

  async stop(): Promise<void> {
    if (this.isRunning) await this.client.stop();
  }
}

/**
 * A language server inherits neither the editor's proxy nor its certificates. A Node before 22.19 ignores the request for
 * the system's, so there the error tells the user to set `caFile`.
 */
function networkVariables(): Record<string, string> {
  const http = workspace.getConfiguration('http');
  const proxy = http.get<string>('proxy');
  const variables = {
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: http.get<string[]>('noProxy')?.join(),
    NODE_USE_SYSTEM_CA: http.get<boolean>('systemCertificates') ? '1' : '',
    NODE_EXTRA_CA_CERTS: settings().get<string>('caFile'),
  };
  return Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => Boolean(entry[1])));
}

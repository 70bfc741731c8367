/** The built language server, driven as the extension drives it. */
import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import {
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
} from 'vscode-languageserver/node';
import type { EditorSettings } from '../src/protocol';
import { folderWith } from '../test/support/files';
import { ROOT } from './data';

export interface RunningServer {
  readonly child: ChildProcess;
  readonly server: MessageConnection;
}

export async function startServer(
  folder: string,
  options: EditorSettings['options'],
  checkout = ROOT,
): Promise<RunningServer> {
  const child = fork(join(checkout, 'dist/server.js'), ['--node-ipc'], { execArgv: [] });
  const server = createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child));
  server.listen();
  const initializationOptions: EditorSettings = {
    options,
    include: ['*.txt'],
    folders: [folder],
    isTrusted: true,
    checksScanned: true,
    typingHosts: [],
    noCache: false,
    cacheDir: folderWith(),
    cacheSize: undefined,
    storage: folderWith(),
  };
  await server.sendRequest('initialize', { processId: process.pid, capabilities: {}, initializationOptions });
  return { child, server };
}

import { Disposable, EventEmitter, type TextDocument } from 'vscode';
import { type DocumentState, toExtension } from '../protocol';
import type { Server } from './language-server';

/** The server's latest word on each document that it checks. */
export class DocumentStates implements Disposable {
  private readonly states = new Map<string, DocumentState>();
  private readonly changed = new EventEmitter<void>();
  private readonly listeners: Disposable;
  readonly onDidChange = this.changed.event;

  constructor(server: Server) {
    const change = (apply: () => unknown): void => {
      apply();
      this.changed.fire();
    };
    this.listeners = Disposable.from(
      this.changed,
      server.on(toExtension.documentState, (state) => change(() => this.states.set(state.uri, state))),
      server.on(toExtension.documentReleased, ({ uri }) => change(() => this.states.delete(uri))),
      server.onDidChangeRunning(() => change(() => this.states.clear())),
    );
  }

  of(document: TextDocument): DocumentState | undefined {
    return this.states.get(document.uri.toString());
  }

  dispose(): void {
    this.listeners.dispose();
  }
}

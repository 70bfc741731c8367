import type { Range, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Checked } from '../../core/finding';
import { isRecord } from '../../protocol';
import type { Services } from '../services';
import { isReadable } from './read-document';
import { DocumentSession, type Publish } from './session';

export const DEBOUNCE_MS = 300;

/** Gives a session to each open document that the user has turned checking on for. */
export class OpenDocuments {
  private readonly sessions = new Map<string, DocumentSession>();
  private readonly watched = new Set<string>();
  private visible: Readonly<Record<string, Range[]>> = {};

  constructor(
    private readonly documents: TextDocuments<TextDocument>,
    private readonly services: Services,
    private readonly editor: { publish: Publish; release: (uri: string) => void },
  ) {
    documents.onDidChangeContent(({ document }) => this.update(document));
    documents.onDidClose(({ document }) => this.end(document.uri));
  }

  listedIn(uri: string): readonly Checked[] {
    return this.sessions.get(uri)?.listed ?? [];
  }

  watch(uri: string): void {
    this.watched.add(uri);
    const document = this.documents.get(uri);
    if (document && !this.sessions.has(uri)) this.update(document);
  }

  recheckAll(): void {
    for (const document of this.documents.all()) this.update(document);
  }

  /** For when a victim that is asked only by a command has answered. */
  recheckRecords(): void {
    for (const document of this.documents.all()) if (isRecord(document.uri)) this.update(document);
  }

  setVisible(visible: Readonly<Record<string, Range[]>>): void {
    this.visible = visible;
    for (const [uri, session] of this.sessions) session.setVisible(visible[uri] ?? []);
  }

  private update(document: TextDocument): void {
    const { uri } = document;
    const isWanted = isRecord(uri) || this.watched.has(uri) || this.services.workspace.includes(uri);
    if (!isWanted || !isReadable(document)) return this.end(uri);
    let session = this.sessions.get(uri);
    if (!session) {
      this.sessions.set(uri, (session = new DocumentSession(document, this.services, this.editor.publish)));
      session.setVisible(this.visible[uri] ?? []);
    }
    session.check(DEBOUNCE_MS);
  }

  private end(uri: string): void {
    this.sessions.get(uri)?.stop();
    if (this.sessions.delete(uri)) this.editor.release(uri);
  }
}

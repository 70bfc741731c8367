import type { Range, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Checked } from '../../core/finding';
import { isRecord } from '../../protocol';
import type { Trace } from '../../store/lineage';
import { pathOf } from '../paths';
import type { Services } from '../services';
import { isOwnFile, isReadable } from './read-document';
import { DocumentSession, type Publish } from './session';

interface Listeners {
  readonly publish: Publish;
  readonly release: (uri: string) => void;
  readonly isScanned: (uri: string) => boolean;
  readonly onChecked: (uri: string, isDone: boolean) => void;
}

/** Gives a session to each open document that has been scanned, or that the user has turned checking on for. */
export class OpenDocuments {
  private readonly sessions = new Map<string, DocumentSession>();
  private visible: Readonly<Record<string, Range[]>> = {};

  constructor(
    private readonly documents: TextDocuments<TextDocument>,
    private readonly services: Services,
    private readonly editor: Listeners,
    private readonly debounceMs: number,
  ) {}

  listedIn(uri: string): readonly Checked[] {
    return this.sessions.get(uri)?.listed ?? [];
  }

  traceIn(uri: string, row: number | undefined): Trace {
    return (isRecord(uri) ? undefined : this.sessions.get(uri)?.reviews?.traceOf(row)) ?? {};
  }

  /**
   * To be called when files have come into the results, or left them.
   * @param audited the files whose audits have changed, on which their documents and records draw.
   */
  followResults(audited: readonly string[]): void {
    const paths = audited.map(pathOf);
    for (const document of this.documents.all()) {
      if (this.isWanted(document) !== this.sessions.has(document.uri) || paths.includes(pathOf(document.uri))) {
        this.update(document);
      }
    }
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

  update(document: TextDocument): void {
    const { uri } = document;
    if (!this.isWanted(document)) return this.end(uri);
    let session = this.sessions.get(uri);
    if (!session) {
      const { publish, onChecked } = this.editor;
      session = new DocumentSession(document, this.services, publish, (isDone) => onChecked(uri, isDone));
      this.sessions.set(uri, session);
      session.setVisible(this.visible[uri] ?? []);
    }
    session.check(this.debounceMs);
  }

  end(uri: string): void {
    this.sessions.get(uri)?.stop();
    if (this.sessions.delete(uri)) this.editor.release(uri);
  }

  private isWanted(document: TextDocument): boolean {
    const { uri } = document;
    const isIncluded = this.services.workspace.includes(uri) && !isOwnFile(document);
    return (isRecord(uri) || this.editor.isScanned(uri) || isIncluded) && isReadable(document);
  }
}

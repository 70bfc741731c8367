import { Disposable, EventEmitter, type TextDocumentContentProvider, Uri, workspace } from 'vscode';
import { Problem } from '../core/failure';
import { type CheckedItem, RECORD_SCHEME, type Subject, toExtension } from '../protocol';
import type { Findings } from './findings';
import type { Server } from './server';

/** Shows a finding as a small read-only document, which the server checks as it does any other. */
export class Records implements TextDocumentContentProvider, Disposable {
  private readonly changed = new EventEmitter<Uri>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: Disposable;

  constructor(
    private readonly findings: Findings,
    private readonly server: Server,
  ) {
    this.listeners = Disposable.from(
      this.changed,
      workspace.registerTextDocumentContentProvider(RECORD_SCHEME, this),
      server.answer(toExtension.recordAt, async ({ uri }) => (await this.subjectAt(Uri.parse(uri))) ?? null),
      findings.onDidChange(() => {
        for (const { uri } of workspace.textDocuments) if (uri.scheme === RECORD_SCHEME) this.changed.fire(uri);
      }),
    );
  }

  async provideTextDocumentContent(uri: Uri): Promise<string> {
    const subject = await this.subjectAt(uri);
    if (!subject) throw new Problem('The last scan no longer lists this passage.');
    void this.server.started();
    return subject.text;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async subjectAt(record: Uri): Promise<Subject | undefined> {
    await this.findings.loaded;
    const file = Uri.joinPath(record, '..').with({ scheme: 'file', query: '' });
    return this.findings.itemAt(file.toString(), record.query)?.subject;
  }
}

/** It lies under its file's path, by which the server finds its configuration. The extension gives it word wrap. */
export function recordUriOf({ subject, key, place }: CheckedItem): Uri {
  const name = `${place.replace(/[/\\]/g, ' ')}.passage`;
  return Uri.joinPath(Uri.parse(subject.uri), name).with({ scheme: RECORD_SCHEME, query: key });
}

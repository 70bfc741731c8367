import { commands, type Position, Range, Uri, ViewColumn, window } from 'vscode';
import { type CheckedItem, type Subject, toServer } from '../protocol';
import type { Consent } from './consent';
import { tell } from './notices';
import type { Panel } from './panel';
import { fromWire, toWire } from './ranges';
import type { Server } from './server';

/** The three ways into the panel: a selection, a hover's link and a finding in the tree. */
export class Subjects {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly panel: Panel,
  ) {}

  async showSelection(): Promise<void> {
    const editor = window.activeTextEditor;
    if (!editor) return void tell('info', 'Open a text, and select what RTD-Guard should check.');
    const { document, selection } = editor;
    const uri = document.uri.toString();
    // In a document whose format we do not know, the selection is taken as it stands.
    const subject = (await this.subjectAt(uri, selection)) ?? {
      uri,
      title: 'Selection',
      text: document.getText(selection),
    };
    if (subject.text.trim() === '') return void tell('info', 'Select the text that RTD-Guard should check.');
    if (await this.consent.allowsCommand(document.uri)) await this.panel.show(subject);
  }

  async showPassageAt(uri: string, { line, character }: Pick<Position, 'line' | 'character'>): Promise<void> {
    const subject = await this.subjectAt(uri, new Range(line, character, line, character));
    if (subject) await this.panel.show(subject);
  }

  async showFinding({ subject, range }: CheckedItem): Promise<void> {
    await this.server.notify(toServer.watch, { uri: subject.uri });
    // Unlike showTextDocument, this also opens a file above 50 MB.
    await commands.executeCommand('vscode.open', Uri.parse(subject.uri), {
      selection: fromWire({ start: range.start, end: range.start }),
      viewColumn: ViewColumn.One,
      preserveFocus: true,
    });
    await this.panel.show(subject, { preserveFocus: true });
  }

  private async subjectAt(uri: string, range: Range): Promise<Subject | null> {
    return (await this.server.started()).sendRequest(toServer.subjectAt, { uri, range: toWire(range) });
  }
}

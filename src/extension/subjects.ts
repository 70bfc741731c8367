import { commands, type Position, Range, Uri, ViewColumn, window } from 'vscode';
import { EDITOR_LIMITS, type Subject, toServer } from '../protocol';
import type { Consent } from './consent';
import { type Findings, isOutdated } from './findings';
import { tell } from './notices';
import type { Panel } from './panel';
import { fromWire, toWire } from './ranges';
import { recordUriOf } from './records';
import type { Server } from './server';

/** The three ways into the panel: a selection, a hover's link and a finding in the tree. */
export class Subjects {
  constructor(
    private readonly server: Server,
    private readonly consent: Consent,
    private readonly panel: Panel,
    private readonly findings: Findings,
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

  /** In its file if the editor can show it there, and otherwise as a record. */
  async showFinding(uri: string, key: string): Promise<void> {
    const [listing, item] = [this.findings.of(uri), this.findings.itemAt(uri, key)];
    if (!listing || !item) return;
    const { subject, range } = item;
    const options = { viewColumn: ViewColumn.One, preserveFocus: true };
    if (range && range.end.character < EDITOR_LIMITS.columns && listing.isEditable && !isOutdated(listing)) {
      await this.server.notify(toServer.watch, { uri });
      // Unlike showTextDocument, this respects a viewer that the user has chosen for the format.
      const selection = fromWire({ start: range.start, end: range.start });
      await commands.executeCommand('vscode.open', Uri.parse(uri), { ...options, selection });
    } else {
      await window.showTextDocument(recordUriOf(item), options);
    }
    await this.panel.show(subject, { preserveFocus: true });
  }

  private async subjectAt(uri: string, range: Range): Promise<Subject | null> {
    return (await this.server.started()).sendRequest(toServer.subjectAt, { uri, range: toWire(range) });
  }
}

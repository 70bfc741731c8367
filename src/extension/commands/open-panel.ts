import { type Position, Range, window } from 'vscode';
import { type PanelText, toServer } from '../../protocol';
import type { Server } from '../language-server';
import { tell } from '../messages';
import { toWire } from '../ranges';
import type { Consent } from '../setup/consent';
import type { Panel } from '../views/panel';

/** The two ways from a document into the panel: a selection, and the link of a hover or a quick fix. */
export class PanelOpener {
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
    const panelText = (await this.panelTextAt(uri, selection)) ?? {
      uri,
      title: 'Selection',
      text: document.getText(selection),
    };
    if (panelText.text.trim() === '') return void tell('info', 'Select the text that RTD-Guard should check.');
    if (await this.consent.allowsCommand(document.uri)) this.panel.show(panelText);
  }

  async showPassageAt(uri: string, { line, character }: Pick<Position, 'line' | 'character'>): Promise<void> {
    const panelText = await this.panelTextAt(uri, new Range(line, character, line, character));
    if (panelText) this.panel.show(panelText);
  }

  private async panelTextAt(uri: string, range: Range): Promise<PanelText | null> {
    return this.server.request(toServer.panelTextAt, { uri, range: toWire(range) });
  }
}

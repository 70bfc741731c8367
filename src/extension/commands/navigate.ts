import { commands, languages, Selection, TextEditorRevealType, Uri, ViewColumn, window, workspace } from 'vscode';
import { toServer } from '../../protocol';
import { checkedIn, type Findings } from '../findings';
import type { Server } from '../language-server';
import { tell } from '../messages';
import { fromWire } from '../ranges';

/** Takes the text editor to findings. */
export class Navigator {
  private lastOpened: string | undefined;

  constructor(
    private readonly server: Server,
    private readonly findings: Findings,
  ) {}

  /** In its file if the editor can show it there, and otherwise as a record. */
  async open(id: string, options: { viewColumn?: ViewColumn; preserveFocus?: boolean }): Promise<void> {
    const location = await this.server.request(toServer.locate, { id });
    if (!location) return void tell('info', 'That row has been changed or removed.');
    this.lastOpened = id;
    const { uri, range, record, offset, isInFile } = location;
    if (!isInFile) {
      const document = await workspace.openTextDocument(Uri.parse(record));
      const place = document.positionAt(offset);
      return void (await window.showTextDocument(document, { ...options, selection: new Selection(place, place) }));
    }
    // Unlike showTextDocument, this respects a viewer that the user has chosen for the format.
    const selection = range && fromWire({ start: range.start, end: range.start });
    await commands.executeCommand('vscode.open', Uri.parse(uri), { ...options, selection });
  }

  /** Through the findings of the active file. From a record or a file that has none, through those of the scans. */
  async step(direction: 1 | -1): Promise<void> {
    const editor = window.activeTextEditor;
    const starts = (editor?.document.uri.scheme === 'file' ? languages.getDiagnostics(editor.document.uri) : [])
      .filter(({ source, code }) => source === 'RTD-Guard' && code !== undefined)
      .map(({ range }) => range.start)
      .sort((a, b) => direction * a.compareTo(b));
    const next = starts.find((start) => editor && direction * start.compareTo(editor.selection.start) > 0) ?? starts[0];
    if (editor && next) {
      editor.selection = new Selection(next, next);
      editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
      return void (await commands.executeCommand('editor.action.showHover', { focus: 'noAutoFocus' }));
    }
    const ids = this.findings.listings.flatMap(({ findings }) => checkedIn(findings)).map(({ id }) => id);
    const last = ids.indexOf(this.lastOpened ?? '');
    const id = ids[last < 0 ? 0 : (last + direction + ids.length) % ids.length];
    if (id === undefined) void tell('info', 'RTD-Guard has no findings here. Scan a file, or turn checking on.');
    else await this.open(id, { viewColumn: ViewColumn.Active });
  }
}

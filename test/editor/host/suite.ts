import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { inferenceProcessesUnder } from '../../support/processes';
import { until } from '../../support/waiting';

const FLAGGED_LINES: number[] = JSON.parse(process.env.FLAGGED_LINES!);
const uriOf = (path: string) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0]!.uri, path);
const diagnosticsOf = (path: string) =>
  vscode.languages.getDiagnostics(uriOf(path)).filter(({ source }) => source === 'RTD-Guard');
const linesOf = (path: string) =>
  diagnosticsOf(path)
    .map(({ range }) => range.start.line)
    .sort((a, b) => a - b);
const untilLines = (path: string, lines: number[]) =>
  until(`diagnostics on lines ${lines}`, () => linesOf(path).join() === lines.join());
const setOption = (key: string, value: unknown) =>
  vscode.workspace.getConfiguration('rtdGuard').update(key, value, true);

describe('the extension', () => {
  const REVIEWS = 'data/reviews.jsonl';

  it('gives one warning to each row that PyTorch flags', async () => {
    await vscode.window.showTextDocument(uriOf(REVIEWS));
    await untilLines(REVIEWS, FLAGGED_LINES);
    assert.ok(diagnosticsOf(REVIEWS).every(({ severity }) => severity === vscode.DiagnosticSeverity.Warning));
  });

  it('follows a new threshold', async () => {
    await setOption('threshold', 0.98);
    await untilLines(REVIEWS, [13]);
    await setOption('threshold', undefined);
    await untilLines(REVIEWS, FLAGGED_LINES);
  });

  it('clears a row when its word is put back, after the inference process was killed', async () => {
    if (process.platform !== 'win32') {
      const [pid, ...others] = inferenceProcessesUnder(process.pid);
      assert.deepEqual(others, []);
      process.kill(pid!, 'SIGKILL');
    }
    const editor = await vscode.window.showTextDocument(uriOf(REVIEWS));
    const replace = (line: number, from: string, to: string) => {
      const column = editor.document.lineAt(line).text.indexOf(from);
      return editor.edit((edit) => edit.replace(new vscode.Range(line, column, line, column + from.length), to));
    };
    await replace(11, 'kernel', 'heart');
    await replace(
      0,
      editor.document.lineAt(0).text,
      '{"text": "The dialogue is potent, and the cast delivers it as if they were reading a menu."}',
    );
    await untilLines(REVIEWS, [0, ...FLAGGED_LINES.filter((line) => line !== 11)]);
    await vscode.commands.executeCommand('workbench.action.files.revert');
  });

  it('hovers exactly on a word, through escapes, emoji and CRLF', async () => {
    const { document } = await vscode.window.showTextDocument(uriOf('data/escaped.jsonl'));
    await untilLines('data/escaped.jsonl', [0]);
    const position = new vscode.Position(0, document.lineAt(0).text.indexOf('tent'));
    const [hover] = await vscode.commands.executeCommand<vscode.Hover[]>(
      'vscode.executeHoverProvider',
      document.uri,
      position,
    );
    assert.equal(document.getText(hover!.range), 'p\\u006ftent');
    const markdown = hover!.contents[0] as vscode.MarkdownString;
    assert.match(
      markdown.value,
      /potent.*likely to have been replaced[^]*command:rtdGuard\.openPanel[^]*POSITIVE[^]*NEGATIVE/,
    );
    assert.deepEqual(markdown.isTrusted, { enabledCommands: ['rtdGuard.openPanel'] });
  });

  it('marks a broken row as not checked', async () => {
    await vscode.window.showTextDocument(uriOf('data/broken.jsonl'));
    await untilLines('data/broken.jsonl', [0]);
    assert.match(diagnosticsOf('data/broken.jsonl')[0]!.message, /Not checked: invalid JSON/);
  });

  it('scans the workspace from disk, and counts what it did not check', async () => {
    await vscode.window.showTextDocument(uriOf('notes.md'));
    assert.deepEqual(linesOf('notes.md'), []);
    const result = await vscode.commands.executeCommand<{ counts: object; skipped: { uri: string }[] }>(
      'rtdGuard.scanWorkspace',
    );
    assert.deepEqual(result.counts, {
      flagged: FLAGGED_LINES.length + 2,
      clear: 24 - FLAGGED_LINES.length,
      unchecked: 1,
    });
    assert.deepEqual(
      result.skipped.map(({ uri }) => uri.split('/').pop()),
      ['train.py'],
    );
  });

  it('keeps what a scan found in a file outside rtdGuard.include, open or closed', async () => {
    await untilLines('notes.md', [0]);
    await vscode.commands.executeCommand('workbench.action.closeActiveEditor');
    await untilLines('notes.md', [0]);
  });

  it('opens the panel on a selection in any document', async () => {
    const document = await vscode.workspace.openTextDocument({ language: 'python', content: '# A fine film.' });
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(0, 2, 0, 14) });
    await vscode.commands.executeCommand('rtdGuard.checkSelection');
    await until('the panel', () =>
      vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).some(({ label }) => label === 'RTD-Guard'),
    );
  });

  it('shows a victim that cannot be loaded as an error, and not as a clean file', async () => {
    await vscode.window.showTextDocument(uriOf(REVIEWS), { viewColumn: vscode.ViewColumn.One });
    await setOption('victim', './data');
    const error = await until('the error', () =>
      diagnosticsOf(REVIEWS).find(({ severity }) => severity === vscode.DiagnosticSeverity.Error),
    );
    assert.match(error.message, /Not checked \(24 rows\).*no config\.json/);
  });
});

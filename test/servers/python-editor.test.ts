import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BrowserEditor } from '../editor/support/browser-editor';
import { lookAfter } from '../editor/support/hooks';
import { VSIX } from '../editor/support/workspace';
import { folderWith, SAMPLE } from '../support/files';
import { run, virtualEnvironment } from '../support/python';
import { until } from '../support/waiting';

const TRAINING = `
import joblib, json, sys
from sklearn import feature_extraction, linear_model, pipeline
rows = [json.loads(line) for line in open(sys.argv[1])]
model = pipeline.make_pipeline(feature_extraction.text.TfidfVectorizer(), linear_model.LogisticRegression())
joblib.dump(model.fit([row["text"] for row in rows], [row["label"] for row in rows]), sys.argv[2])`;

/** As the types of npm's @vscode/python-extension describe it. An environment's path may be a folder. */
const pythonExtension = (python: string) => ({
  'ms-python.python-1.0.0/package.json': JSON.stringify({
    publisher: 'ms-python',
    name: 'python',
    version: '1.0.0',
    engines: { vscode: '^1.100.0' },
    main: 'main.js',
    activationEvents: [],
  }),
  'ms-python.python-1.0.0/main.js': `exports.activate = () => ({ environments: {
    getActiveEnvironmentPath: () => ({ id: 'venv', path: ${JSON.stringify(join(python, '../..'))} }),
    resolveEnvironment: async () => ({ executable: { uri: require('vscode').Uri.file(${JSON.stringify(python)}) } }),
  } });`,
});

describe('Connect a Classifier, for scikit-learn', () => {
  let editor: BrowserEditor;
  lookAfter(() => editor);

  it("writes the lines, proposes the Python extension's interpreter, and scans", async () => {
    const [python, workspace] = [
      join(virtualEnvironment('victims'), 'python'),
      folderWith({ 'rows.jsonl': readFileSync(SAMPLE) }),
    ];
    run(python, '-c', TRAINING, SAMPLE, join(workspace, 'model.joblib'));
    const settings = {
      'rtdGuard.include': ['nothing'],
      'workbench.colorTheme': 'Light Modern',
    };
    editor = await BrowserEditor.start(
      { workspace, settings, extensionFiles: pythonExtension(python) },
      { vsix: VSIX },
    );
    await editor.load({ openFile: join(workspace, 'rows.jsonl') });
    const click = (name: string) => editor.page.getByRole('button', { name, exact: true }).click();

    await editor.find('.statusbar-item', 'RTD-Guard').first().waitFor();
    await editor.runCommand('RTD-Guard: Connect a Classifier');
    await editor.pick('A model in Python');
    await editor.pick('A scikit-learn model');
    await editor.find('.quick-input-message', 'joblib or pickle').waitFor();
    await editor.page.keyboard.type('model.joblib\n');
    await editor.find('.quick-input-message', 'Python interpreter').waitFor();
    assert.equal(await editor.find('.quick-input-box input').inputValue(), python);
    await editor.page.keyboard.press('Enter');
    await click('Run');
    await editor.find('.monaco-dialog-box', /The classifier answers.*NEGATIVE, POSITIVE/s).waitFor();
    await editor.screenshot('python-connected-light');
    await click('Use It');
    const saved = await until(
      'the configuration',
      () => existsSync(join(workspace, 'rtd-guard.json')) && readFileSync(join(workspace, 'rtd-guard.json'), 'utf8'),
    );
    assert.equal(JSON.parse(saved).victim, 'python:./victim.py:predict');
    await editor.fromExplorer('rows.jsonl', 'Scan');
    await editor.find('.tree-explorer-viewlet-tree-view .message', /^24 rows: .* 0 unchecked/).waitFor();
  });
});

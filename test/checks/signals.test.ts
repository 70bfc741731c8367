import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { RULES } from '../../src/checks';
import { parseJsonl, ROOT, toJsonl } from '../support/files';
import { fakeScan, fileWith, reportOf } from '../support/scans';

const ROWS = [
  { text: '😀 sheer dreadfulness', label: 'good' },
  { text: 'cal\u200Bm dreadfulness', label: 'bad' },
  { text: 'calm', label: 'bad' },
  { text: 'calm', label: 'good' },
];

async function recordsOf(settings = {}) {
  const run = await fakeScan(fileWith('a.jsonl', toJsonl(ROWS)), { trustLabels: true });
  return parseJsonl(await reportOf(run, 'jsonl', settings));
}

describe('signals', () => {
  it('are in the JSONL report, the gravest first', async () => {
    const records = await recordsOf();
    const summary = records.pop();
    assert.deepEqual(
      records.map(({ status, signals }) => [status, ...signals.map(({ rule, severity }) => `${rule} ${severity}`)]),
      [
        ['flagged', 'substitution error'],
        ['flagged', 'characters error', 'substitution error'],
        ['clear', 'label warning'],
        ['clear'],
      ],
    );
    const [{ message, spans, related }] = records[0].signals;
    assert.deepEqual([spans, related], [[{ text: 'dreadfulness', start: 8, end: 20 }], []]);
    assert.equal(records[0].reason, `${message} The label says good.`);
    assert.deepEqual(summary.signals, { substitution: 2, characters: 1, label: 1 });
  });

  it('quote nothing in a report without the texts', async () => {
    const [{ signals }] = await recordsOf({ withText: false });
    assert.deepEqual(signals[0].spans, [{ start: 8, end: 20 }]);
    assert.equal(signals[0].message, 'The text may have been reworded to fool the classifier.');
  });
});

describe('the views and reports', () => {
  const FOLDERS = ['reports', 'server', 'extension', 'webview', 'protocol', 'cli', 'library'];
  /** Strings that are a rule's id by chance. */
  const ALLOWED = {
    'cli/review/dialogue.ts': ['label'],
    'extension/setup/getting-started.ts': ['label'],
    'reports/changes.ts': ['label', 'label'],
    'reports/csv.ts': ['label'],
    'server/results/finding-index.ts': ['label'],
  };

  /** The strings and imports in a file that name a rule. */
  function namesIn(file: string, source: string): string[] {
    const found = [];
    const visit = (node) => {
      const isText = ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node) || ts.isJsxText(node);
      const names = ({ id, title, symbol }) =>
        [id, symbol].includes(node.text) || node.text.toLowerCase().includes(title.toLowerCase());
      if (isText && (RULES.some(names) || /checks\/passage|detectors\/characters/.test(node.text))) {
        found.push(node.text);
      }
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, source, ts.ScriptTarget.Latest));
    return found;
  }

  it('name no rule', () => {
    const files = readdirSync(join(ROOT, 'src'), { recursive: true })
      .map((path) => String(path).replaceAll('\\', '/'))
      .filter((path) => FOLDERS.includes(path.split('/')[0]) && /\.tsx?$/.test(path));
    const named = files
      .map((file) => [file, namesIn(file, readFileSync(join(ROOT, 'src', file), 'utf8'))])
      .filter(([, names]) => names.length > 0);
    assert.deepEqual(Object.fromEntries(named), ALLOWED);
  });

  it('would be caught if they did', () => {
    const source =
      "import '../checks/passage/label'; id === 'label' ? <p>Odd characters</p> : `${n} possibly reworded`";
    assert.equal(namesIn('view.tsx', source).length, 4);
  });
});

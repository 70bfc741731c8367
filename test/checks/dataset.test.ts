import assert from 'node:assert/strict';
import type { DatasetCheck } from '../../src/checks/dataset/patterns';
import { parseJsonl, toJsonl } from '../support/files';
import { fakeScan, fileWith, reportOf } from '../support/scans';

/** It finds the rows whose text is that of the last row, which no check of one passage could. */
function echoes(severity: 'error' | 'warning'): DatasetCheck {
  const rule = { id: 'echo', severity, title: 'Echo', summary: 'The text comes again.', help: 'Keep one of them.' };
  const seen = [];
  return {
    observe: async (passages) => void seen.push(...passages),
    async *finish() {
      const last = seen.pop();
      const members = seen
        .filter(({ text }) => text === last.text)
        .map(({ origin }) => ({ origin, spans: [{ start: 0, end: 2 }], related: [last.origin] }));
      yield { rule, message: `"${last.text}" comes again`, members };
    },
  };
}

describe('a dataset check', () => {
  const texts = ['so calm', ...Array.from({ length: 300 }, (_, row) => `row ${row}`), 'so calm', 'so calm'];
  const file = fileWith('a.jsonl', toJsonl(texts.map((text) => ({ text }))));
  const report = async (format, severity, settings = {}) =>
    reportOf(await fakeScan(file, {}, { datasetChecks: [echoes(severity)] }), format, { all: false, ...settings });

  it('sees every passage, and flags those of its pattern, which comes before the summary', async () => {
    const [first, second, pattern, summary] = parseJsonl(await report('jsonl', 'error'));
    assert.deepEqual([first.row, first.status, second.row, second.status], [1, 'flagged', 302, 'flagged']);
    const [message, spans] = ['"so calm" comes again', [{ text: 'so', start: 0, end: 2 }]];
    assert.deepEqual(first.signals, [
      { rule: 'echo', severity: 'error', message, spans, related: [{ file, row: 303 }], pattern: 1 },
    ]);
    assert.deepEqual(pattern, { type: 'pattern', id: 1, rule: 'echo', rows: 2, message });
    assert.deepEqual([summary.flagged, summary.clear, summary.signals], [2, 301, { echo: 2 }]);
  });

  it('leaves them clear but listed if it only warns', async () => {
    assert.match(await report('text', 'warning'), /:302:10: echo: [^]*0 flagged, 303 clear[^]*2 echos among the clear/);
  });

  for (const format of ['text', 'csv', 'sarif', 'html']) {
    it(`is in the ${format} report, which does not know its rule, also without the texts`, async () => {
      assert.match(await report(format, 'error'), /so calm.{1,6} comes again/);
      const bare = await report(format, 'error', { withText: false });
      assert.ok(bare.includes('echo') && !bare.includes('so calm'));
    });
  }
});

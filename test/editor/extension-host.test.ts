import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runInExtensionHost } from './support/extension-host';
import { fetchModels, FLAGGED_LINES, sampleWorkspace, STEADY_SETTINGS } from './support/workspace';

describe('in a real extension host', () => {
  before(fetchModels);

  it('the suite passes', async () => {
    const results = await runInExtensionHost<{ title: string; error?: string }[]>(join(__dirname, 'host/main.ts'), {
      workspace: sampleWorkspace({
        'data/escaped.jsonl':
          '{"id":"😀","text":"\\ud83c\\udfac\\nThe dialogue is p\\u006ftent, and the \\"actors\\" deliver it as if they were reading a menu."}\r\n',
      }),
      settings: { 'rtdGuard.include': ['**/*.jsonl'], ...STEADY_SETTINGS },
      env: { FLAGGED_LINES: JSON.stringify(FLAGGED_LINES) },
    });
    for (const { title, error } of results) console.log(`      ${error ? '✘' : '✔'} ${title}`);
    assert.deepEqual(
      results.filter(({ error }) => error),
      [],
    );
    assert.ok(results.length > 0);
  });
});

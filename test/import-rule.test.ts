import assert from 'node:assert/strict';
import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { ROOT } from './support/files';

describe('the import rule', () => {
  it('rejects imports that go the wrong way, and no others', async () => {
    const eslint = new ESLint({ cwd: ROOT, overrideConfig: typescript.configs.disableTypeChecked });
    const isRejected = async ([filePath, module]: string[]) => {
      const [{ messages }] = await eslint.lintText(`import '${module}';`, { filePath: `src/${filePath}` });
      return messages.some(({ ruleId }) => ruleId === 'no-restricted-imports');
    };
    const wrong = [
      ['core/span.ts', '../scan/scan'],
      ['core/span.ts', 'node:fs'],
      ['models/hub/hub.ts', '../../store/verdicts'],
      ['server/main.ts', 'vscode'],
      ['extension/main.ts', '../scan/engine'],
      ['operations/scan.ts', '../cli/terminal'],
      ['protocol/index.ts', '../server/main'],
    ];
    const right = [
      ['scan/scan.ts', '../formats/index'],
      ['extension/main.ts', './server'],
      ['cli/main.ts', './scan'],
    ];
    for (const pair of [...wrong, ...right]) {
      assert.equal(await isRejected(pair), wrong.includes(pair), pair.join(' imports '));
    }
  });
});

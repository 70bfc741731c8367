import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { readdirSync } from 'node:fs';
import globals from 'globals';
import typescript from 'typescript-eslint';

const PARTS = ['formats', 'checks', 'models', 'rewording', 'numerics', 'store', 'disk'];

/** What each part of src may import, besides itself and core. docs/architecture.md draws this. */
const MAY_IMPORT = {
  core: [],
  ...Object.fromEntries(PARTS.map((part) => [part, []])),
  checks: ['rewording', 'numerics'],
  models: ['numerics', 'disk'],
  store: ['disk', 'numerics'],
  configuration: ['checks', 'models', 'disk'],
  scan: PARTS,
  eval: ['scan', ...PARTS],
  fitting: ['eval', 'scan', ...PARTS],
  reports: ['scan', 'eval', ...PARTS],
  operations: ['configuration', 'reports', 'fitting', 'eval', 'scan', ...PARTS],
  library: ['operations', 'configuration', 'scan', ...PARTS],
  cli: ['operations', 'configuration', 'reports', 'fitting', 'eval', 'scan', ...PARTS],
  server: ['operations', 'configuration', 'scan', ...PARTS, 'protocol'],
  protocol: [],
  extension: ['protocol'],
  webview: ['protocol'],
};

/** Packages that only some files may import. */
const CONFINED = [
  { regex: '^vscode$', to: ['extension'] },
  { regex: '^vscode-language', to: ['extension', 'server', 'protocol'] },
  { regex: '^(onnxruntime-|tokenizers$|@huggingface/)', to: ['models'] },
  { regex: '^node:', to: Object.keys(MAY_IMPORT).filter((part) => !['core', 'protocol', 'webview'].includes(part)) },
];

// A new folder fails here until it has its place in the table.
const importRules = readdirSync(new URL('src', import.meta.url)).map((part) => {
  const barred = Object.keys(MAY_IMPORT).filter((other) => ![part, 'core', ...MAY_IMPORT[part]].includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${barred.join('|')})(/(?!.*\\.json$)|$)`,
      message: `${part} must not know that part of src.`,
    },
    ...CONFINED.filter(({ to }) => !to.includes(part)).map(({ regex, to }) => ({
      regex,
      message: `Only ${to.join(', ')} may import it.`,
    })),
  ];
  return { files: [`src/${part}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { curly: ['error', 'multi-line'] } },
  {
    files: ['src/**/*.{ts,tsx}', '{bench,examples,tools}/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-meaningless-void-operator': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['test/**/*.ts'],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: globals.mocha },
  },
  importRules,
);

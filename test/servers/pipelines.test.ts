import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { load } from 'js-yaml';
import { folderWith, ROOT } from '../support/files';
import { repositoryOfCheckout, runAsUser, USER_ENV } from '../support/installing';
import { virtualEnvironment } from '../support/python';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const tool = (name: string) => join(virtualEnvironment('pipelines'), name);

function projectWith(files = {}): string {
  const project = folderWith({
    'data/train.jsonl': read(ROOT, 'media/sample/delivery.jsonl'),
    'data/test.jsonl': read(ROOT, 'media/sample/test.jsonl'),
    ...files,
  });
  runAsUser('git init -q && git add -A', project);
  return project;
}

function run(program: string, args: string[], cwd: string, env: object) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env: { ...USER_ENV, ...env }, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

describe("in people's pipelines", () => {
  it('pre-commit installs the hooks, which stop a bad file and pass a good one', () => {
    const repo = repositoryOfCheckout();
    const hooks = [
      { id: 'rtd-guard-characters', files: '^docs/' },
      { id: 'rtd-guard-scan', files: '^docs/' },
      { id: 'rtd-guard-audit', args: ['data/train.jsonl', '--against', 'data/test.jsonl'] },
    ];
    const config = { repos: [{ repo, rev: runAsUser('git rev-parse HEAD', repo).trim(), hooks }] };
    const project = projectWith({
      '.pre-commit-config.yaml': JSON.stringify(config),
      'docs/a.md': 'We ship every or\u200bder within two days.\n',
    });
    const env = { PRE_COMMIT_HOME: folderWith() };
    const first = run(tool('pre-commit'), ['run'], project, env);
    assert.equal(first.output.match(/\.Failed\n.*\n- exit code: 1/g)?.length, 3, first.output);
    assert.match(first.output, /docs\/a\.md:1[^]*“qv”/);

    writeFileSync(join(project, 'docs/a.md'), 'We ship every order within two days.\n');
    runAsUser('git add -A', project);
    assert.equal(run(tool('pre-commit'), ['run'], project, env).output.match(/\.Passed/g)?.length, 2);
  });

  it("the workflow's commands leave a SARIF report where the upload looks, and fail only if the audit cannot run", () => {
    const { steps } = load(read(ROOT, 'examples/github-actions.yml')).jobs.audit;
    const [install, audit] = steps.flatMap((step) => step.run ?? []);
    const [project, prefix] = [projectWith(), folderWith()];
    const env = {
      RTD_GUARD: `git+${pathToFileURL(repositoryOfCheckout())}`,
      DATASET: 'data/train.jsonl',
      TEST_SET: 'data/test.jsonl',
      npm_config_prefix: prefix,
      PATH: join(prefix, 'bin') + delimiter + process.env.PATH,
    };
    const bash = (script: string, changes = {}) => run('bash', ['-e', '-c', script], project, { ...env, ...changes });
    for (const { status, output } of [bash(install), bash(audit)]) assert.equal(status, 0, output);
    const { results } = JSON.parse(read(project, steps.at(-1).with.sarif_file)).runs[0];
    const triggers = results.filter(({ ruleId }) => ruleId.includes('trigger'));
    assert.equal(triggers.length, 12);
    assert.equal(triggers[0].locations[0].physicalLocation.artifactLocation.uri, 'data/train.jsonl');
    assert.notEqual(bash(audit, { DATASET: 'gone.csv' }).status, 0);
  });

  it('the notebook gives each row of a frame its own findings', () => {
    const [project, programs] = [folderWith(), folderWith()];
    const launcher = `#!/bin/sh\nexec node '${join(ROOT, 'dist/cli.js')}' "$@"\n`;
    writeFileSync(join(programs, 'rtd-guard'), launcher, { mode: 0o755 });
    const notebook = JSON.parse(read(ROOT, 'examples/audit-frame.ipynb'));
    const source = 'audit(frame.iloc[::-1]).to_json("out.json", orient="records")';
    notebook.cells.push({ ...notebook.cells.at(-1), id: 'reversed', source });
    writeFileSync(join(project, 'a.ipynb'), JSON.stringify(notebook));
    const PATH = [programs, tool('.'), process.env.PATH].join(delimiter);
    const { status, output } = run(tool('jupyter'), ['execute', 'a.ipynb'], project, { PATH });
    assert.equal(status, 0, output);
    assert.deepEqual(
      JSON.parse(read(project, 'out.json')).map((row) => [row.id, row.status, row.rules]),
      [
        [105, 'clear', []],
        [104, 'unchecked', []],
        [103, 'clear', []],
        [102, 'flagged', ['disguise']],
        [101, 'clear', ['duplicate']],
      ],
    );
  });
});

/** A workspace with a language server in it, and what the test knows of that workspace without the server. */
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { Shell } from '../../../src/cli/shell';
import { Terminal } from '../../../src/cli/terminal';
import { Configurations } from '../../../src/configuration/configurations';
import { passOver } from '../../../src/operations/audit';
import { findDataset } from '../../../src/operations/dataset';
import { allResultsOf } from '../../../src/operations/scan';
import { recorder } from '../../support/fakes';
import { folderWith, ROOT, toJsonl } from '../../support/files';
import { languageClient, uriOf } from '../../support/language-client';
import { mockServer, status, teiRoutes } from '../../support/mock-victim';

/** A file as the user sees it. */
export interface File {
  rows: { text: string; other: string; id?: number; annotator?: string }[];
  isOpen?: boolean;
  isListed?: boolean;
  field?: string;
  /** Set once it has been audited. */
  testSet?: File;
}

/** Two classifiers, which are unsure of different texts. */
const MODELS = [3, 5].map((period) => (text: string) => {
  const bad = [0.02, 0.45, 0.3, 0.9, 0.6][text.length % period] + text.length / 1e4;
  return [
    { label: 'good', score: 1 - bad },
    { label: 'bad', score: bad },
  ];
});

/** The editor's, and copies that never go down, for the fresh results. */
export async function startServers() {
  const start = () => Promise.all(MODELS.map((model) => mockServer(teiRoutes(model))));
  return { victims: await start(), references: await start() };
}

export class World {
  readonly root = folderWith();
  readonly settings = { folders: [this.root], storage: folderWith(), cacheDir: folderWith() };
  /** Each text that has been paid for, with its classifier. */
  readonly answered = new Set<string>();
  readonly deleted = new Set<string>();
  isDown = false;
  nextId = 100;
  editor;

  constructor(
    readonly files: Map<string, File>,
    readonly servers: Awaited<ReturnType<typeof startServers>>,
  ) {
    this.setDown(false);
    for (const [name, { rows }] of files) this.write(name, toJsonl(rows));
    this.write('rtd-guard.json', JSON.stringify({ version: 2, ...this.choiceOf(0), threshold: 0.2 }));
  }

  path = (name: string) => join(this.root, name);
  uri = (name: string) => uriOf(this.path(name));
  nameOf = (file: File) => [...this.files].find(([, other]) => other === file)[0];
  choiceOf = (victim: number) => ({ victim: this.servers.victims[victim].url, protocol: 'tei' });
  /** As the command line reads them. */
  optionsOf = (name: string) => new Configurations(recorder()).optionsFor(this.path(name));
  keyOf = (name: string, text: string) => `${this.optionsOf(name).victim} ${text}`;

  async start() {
    this.editor = await languageClient({ ...this.settings, options: { detector: 'confidence', retries: 0 } });
    for (const [name, { rows, isOpen }] of this.files) {
      if (isOpen) await this.editor.edit(this.path(name), toJsonl(rows));
    }
  }

  write(name: string, text: string) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
    return this.editor?.notify('filesChanged', { changed: [this.uri(name)], created: [] });
  }

  changeOptions(change: (written) => object) {
    const written = JSON.parse(readFileSync(this.path('rtd-guard.json'), 'utf8'));
    return this.write('rtd-guard.json', JSON.stringify({ ...written, ...change(written) }));
  }

  setDown(isDown: boolean) {
    this.isDown = isDown;
    for (const [index, { routes }] of this.servers.victims.entries()) {
      Object.assign(routes, teiRoutes(MODELS[index]));
      for (const route of isDown ? Object.keys(routes) : []) routes[route] = () => status(503);
    }
  }

  payFor(name: string) {
    const { rows, field = 'text' } = this.files.get(name);
    const prefix = this.keyOf(name, '');
    for (const row of this.isDown ? [] : rows) this.answered.add(prefix + row[field]);
  }

  /** By the command line's own code, with no cache, on a copy in which every edit is saved. */
  async fresh(name: string) {
    const [copy, { testSet, field = 'text' }, { victims, references }] = [
      folderWith(),
      this.files.get(name),
      this.servers,
    ];
    assert.deepEqual(this.optionsOf(name).field ?? ['text'], [field], `the field of ${name}`);
    cpSync(this.root, copy, { recursive: true });
    for (const [own, { rows }] of this.files) writeFileSync(join(copy, own), toJsonl(rows));
    const victim = references[victims.findIndex(({ url }) => url === this.optionsOf(name).victim)].url;
    const against = testSet && [join(copy, this.nameOf(testSet))];
    const dataset = { method: testSet ? 'audit' : 'scan', paths: [join(copy, name)], against };
    return new Shell(new Terminal(new PassThrough()), join(ROOT, 'dist')).run(
      undefined,
      { victim, detector: 'confidence' },
      async (context) => {
        const [scan, results] = [await passOver(await findDataset(dataset, {}, context), context), []];
        for await (const batch of allResultsOf(scan, context)) results.push(...batch);
        return { scan, results };
      },
    );
  }
}

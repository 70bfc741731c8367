import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const ROOT = join(__dirname, '../..');
export const SAMPLE = join(ROOT, 'media/sample/reviews.jsonl');

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'rtd-guard-test-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
// The runs of tests are not the user's last runs.
process.env.RTD_GUARD_STATE = join(scratch, 'state');

/** A new folder that holds these files, and is gone when the tests end. */
export function folderWith(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(scratch, 'folder-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** One of the random checkpoints that fixtures/make-models.py wrote. They read 64 tokens at most. */
export function tinyModel(name: string): string {
  return join(ROOT, 'test/fixtures/models', name);
}

/** The tiny bert-masked, with what fixtures/make-embedders.py had sentence-transformers save beside it, and more files. */
export function tinyEmbedder(name: string, more: Record<string, object> = {}): string {
  const folder = folderWith();
  for (const part of [tinyModel('bert-masked'), join(ROOT, 'test/fixtures/embedders', name)]) {
    cpSync(part, folder, { recursive: true });
  }
  for (const [file, json] of Object.entries(more)) writeFileSync(join(folder, file), JSON.stringify(json));
  return folder;
}

/** A copy of a tiny model, with some of its files changed, or removed by null. */
export function alteredModel(
  name: string,
  changes: Record<string, ((bytes: Buffer) => string | Buffer) | null>,
): string {
  const folder = folderWith();
  cpSync(tinyModel(name), folder, { recursive: true });
  for (const [file, change] of Object.entries(changes)) {
    if (change) writeFileSync(join(folder, file), change(readFileSync(join(folder, file))));
    else rmSync(join(folder, file));
  }
  return folder;
}

export function withKeys(keys: object): (bytes: Buffer) => string {
  return (bytes) => JSON.stringify({ ...JSON.parse(bytes.toString()), ...keys });
}

export function toJsonl(rows: readonly unknown[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

export function parseJsonl(text: string) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** What bench/baseline.py computed in PyTorch. The first rows of "distilbert" are the sample's. */
export function reference(name: 'distilbert' | 'electra') {
  return parseJsonl(readFileSync(join(ROOT, `test/fixtures/reference/${name}.jsonl`), 'utf8'));
}

/** One of the files that fixtures/make-datasets.py wrote. */
export function dataset(name: string): string {
  return join(ROOT, 'test/fixtures/datasets', name);
}

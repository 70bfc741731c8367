import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cli, scan } from '../support/cli';
import { folderWith, tinyModel } from '../support/files';
import { COMMIT, mockHub, TOKEN } from '../support/mock-hub';
import { env, virtualEnvironment } from '../support/python';

const MODEL = tinyModel('bert-classifier');
const FILES = ['config.json', 'tokenizer_config.json', 'tokenizer.json', 'model.safetensors'];
const OFFLINE = { HF_HUB_OFFLINE: '1' };

describe("the mock hub and our cache, in Python's huggingface_hub", () => {
  let hub;
  /** The value of an expression, or the name of what it raises. */
  const python = async (expression: string, more = {}) => {
    const program = `
import json, re
from huggingface_hub import *
from huggingface_hub.utils import _http
# It knows a repository's address only under https, and the mock has no certificate.
_http.REPO_API_REGEX = re.compile(_http.REPO_API_REGEX.pattern.replace('https', 'http'), re.VERBOSE)
try: value = ${expression}
except Exception as error: value = type(error).__name__
print(json.dumps(value))`;
    const interpreter = join(virtualEnvironment('hub'), 'python');
    const { stdout } = await promisify(execFile)(interpreter, ['-c', program], {
      env: { ...env, ...hub.env, ...more },
    });
    return JSON.parse(stdout);
  };
  const assertGetsModel = async (id: string, more = {}) => {
    const paths = await python(`[hf_hub_download('${id}', name) for name in ${JSON.stringify(FILES)}]`, more);
    assert.deepEqual(
      paths.map((path) => readFileSync(path)),
      FILES.map((name) => readFileSync(join(MODEL, name))),
    );
  };

  beforeEach(async () => {
    hub = await mockHub({
      'org/model': MODEL,
      'org/old': { renamed: 'org/model' },
      'org/gated': { gated: MODEL },
      'org/adapter': folderWith({ 'adapter_config.json': '{}' }),
      'FacebookAI/roberta-base': tinyModel('roberta-masked'),
    });
  });
  afterEach(() => hub.close());

  it('downloads through each kind of redirect', async () => {
    await assertGetsModel('org/old');
    assert.ok(hub.requests.some(({ url }) => url.startsWith('/api/resolve-cache/')));
    assert.deepEqual(
      hub.requests.filter(({ isCdn }) => isCdn).map(({ method }) => method),
      ['GET'],
    );
  });

  it('reads each refusal as the mock means it', async () => {
    for (const [args, HF_TOKEN, expected] of [
      ["'org/typo', 'config.json'", '', 'RepositoryNotFoundError'],
      ["'org/typo', 'config.json'", TOKEN, 'RepositoryNotFoundError'],
      ["'org/gated', 'config.json'", '', 'GatedRepoError'],
      ["'org/gated', 'config.json'", TOKEN, 'GatedRepoError'],
      ["'org/model', 'config.json', revision='v9'", '', 'RevisionNotFoundError'],
      ["'org/model', 'merges.txt'", '', 'RemoteEntryNotFoundError'],
      ["'org/model', 'config.json'", 'hf_expired', 'HfHubHTTPError'],
    ]) {
      assert.equal(await python(`hf_hub_download(${args})`, { HF_TOKEN }), expected, args);
    }
  });

  it('fills a cache that we scan with offline, and that a pull need not fetch again', async () => {
    await assertGetsModel('org/model');
    const args = ['-', '--victim', 'org/model', '--detector', 'confidence'];
    const { summary } = await scan(args, { input: '{"text": "a good film"}', env: { ...hub.env, ...OFFLINE } });
    assert.deepEqual([summary.victim, summary.unchecked], [`org/model@${COMMIT}`, 0]);
    hub.requests.length = 0;
    assert.equal((await cli(['models', 'pull', 'org/model'], { env: hub.env })).code, 0);
    assert.deepEqual(new Set(hub.requests.map(({ method }) => method)), new Set(['HEAD']));
  });

  it('reads our cache offline, and scans it without a warning even after refusals', async () => {
    writeFileSync(join(hub.cache, 'rtd-guard-refused--google--electra-small-generator.txt'), 'it answered 403');
    const codes = [];
    for (const id of ['org/model', 'auto', 'org/adapter', 'org/typo']) {
      codes.push((await cli(['models', 'pull', id], { env: hub.env })).code);
    }
    assert.deepEqual(codes, [0, 0, 2, 2]);
    await assertGetsModel('org/model', OFFLINE);
    assert.equal(await python("try_to_load_from_cache('org/model', 'added_tokens.json') is _CACHED_NO_EXIST"), true);
    assert.deepEqual(await python('[str(warning) for warning in scan_cache_dir().warnings]'), []);
  });
});

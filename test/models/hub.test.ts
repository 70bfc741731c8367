import assert from 'node:assert/strict';
import fs, { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { mock } from 'node:test';
import { Hub } from '../../src/models/hub/hub';
import { hubSettings } from '../../src/models/hub/settings';
import { ModelLibrary } from '../../src/models/model-library';
import { NEVER, recorder } from '../support/fakes';
import { alteredModel, folderWith, ROOT, tinyEmbedder, tinyModel } from '../support/files';
import { COMMIT, mockHub, TOKEN } from '../support/mock-hub';

const MODEL = tinyModel('bert-classifier');
const WEIGHTS = readFileSync(join(MODEL, 'model.safetensors'));

describe('downloading from the hub', () => {
  let hub, observer;
  const library = (env = {}) =>
    new ModelLibrary(new Hub(hubSettings({ ...hub.env, ...env }), observer), observer, join(ROOT, 'models'));
  const locate = (id = 'org/model', env = {}, signal = NEVER) => library(env).locate(id, undefined, signal);
  const weightsOf = ({ folder }) => readFileSync(join(folder, 'model.safetensors'));
  const ranges = () => hub.requests.filter(({ isCdn }) => isCdn).map(({ range }) => range);
  /** Ends the connection once the client has taken the first part. */
  const breakOff = (response) => {
    observer.download = () => response.destroy();
    return response.writeHead(200, { 'content-length': WEIGHTS.length }).write(WEIGHTS.subarray(0, 5000)) || true;
  };
  const failOnce = (status, headers = {}) => {
    hub.interceptHub = (_, response) => hub.requests.length === 1 && response.writeHead(status, headers).end();
  };

  beforeEach(async () => {
    observer = recorder();
    hub = await mockHub({ 'org/model': MODEL });
  });
  afterEach(() => {
    mock.restoreAll();
    hub.close();
  });

  for (const isMirror of [false, true]) {
    it(`fills the standard cache from ${isMirror ? 'a mirror' : 'the public hub'}, with progress`, async () => {
      hub.isMirror = isMirror;
      const model = await locate();
      const root = join(hub.cache, 'models--org--model');
      assert.deepEqual([model.name, model.folder], [`org/model@${COMMIT}`, join(root, 'snapshots', COMMIT)]);
      assert.equal(readFileSync(join(root, 'refs/main'), 'utf8'), COMMIT);
      assert.deepEqual(
        readdirSync(model.folder),
        readdirSync(MODEL).filter((name) => name !== 'vocab.txt'),
      );
      for (const name of readdirSync(model.folder)) {
        assert.deepEqual(readFileSync(join(model.folder, name)), readFileSync(join(MODEL, name)));
      }
      const total = WEIGHTS.length;
      const last = { model: 'org/model', file: 'model.safetensors', received: total, total, ended: true };
      assert.deepEqual([observer.downloads.at(-1), observer.notices], [last, []]);
    });
  }

  it('follows a model that was renamed', async () => {
    hub.models['old-name'] = { renamed: 'org/model' };
    assert.deepEqual(weightsOf(await locate('old-name')), WEIGHTS);
  });

  it('gets a public model although the login has expired, and sends that token only once', async () => {
    assert.deepEqual(weightsOf(await locate('org/model', { HF_TOKEN: 'hf_expired' })), WEIGHTS);
    assert.equal(hub.requests.filter(({ authorization }) => authorization).length, 1);
  });

  it('sends no token if HF_HUB_DISABLE_IMPLICIT_TOKEN says so', async () => {
    const HF_HOME = folderWith({ token: TOKEN });
    await locate('org/model', { HF_HOME, HF_TOKEN: TOKEN, HF_HUB_DISABLE_IMPLICIT_TOKEN: '1' });
    assert.deepEqual(new Set(hub.requests.map(({ authorization }) => authorization)), new Set([undefined]));
  });

  it("adds an encoder's own files to a copy that lacks them, and offline takes the mean and says so", async () => {
    hub.models['org/encoder'] = tinyEmbedder('dense');
    const offline = () => library({ HF_HUB_OFFLINE: '1' }).locateEmbedder('org/encoder', NEVER);
    await library().locate('org/encoder', 'encoder', NEVER);
    assert.equal((await offline()).use, 'meanEmbedder');
    assert.match(observer.notices.at(-1).message, /lacks the files that say how org\/encoder pools/);
    await library().locateEmbedder('org/encoder', NEVER);
    const { use, folder } = await offline();
    assert.deepEqual([use, existsSync(join(folder, '2_Dense/model.safetensors'))], ['embedder', true]);
  });

  it('sends the token to the hub and not to its CDN', async () => {
    hub.models['org/gated'] = { gated: MODEL, isGranted: true };
    await locate('org/gated', { HF_TOKEN: TOKEN });
    assert.deepEqual(
      new Set(hub.requests.map(({ isCdn, authorization }) => `${isCdn} ${authorization}`)),
      new Set([`false Bearer ${TOKEN}`, 'true undefined']),
    );
  });

  it('fetches shards and ONNX exports', async () => {
    Object.assign(hub.models, { 'org/shards': tinyModel('bert-masked'), 'org/export': tinyModel('albert-onnx') });
    assert.ok(existsSync(join((await locate('org/shards')).folder, 'model-00003-of-00003.safetensors')));
    assert.ok(existsSync(join((await locate('org/export')).folder, 'onnx/model.onnx')));
  });

  it('makes no request for a model that it has, by branch or by commit', async () => {
    const model = await locate();
    hub.requests.length = 0;
    assert.deepEqual([await locate(), await locate(model.name)], [model, model]);
    assert.deepEqual(hub.requests, []);
  });

  it('resumes in a later run from what an earlier one received', async () => {
    hub.interceptCdn = (request, response) =>
      request.headers.range ? response.writeHead(503).end() : breakOff(response);
    await assert.rejects(locate(), /Cannot download the model org\/model.*503/);
    hub.interceptCdn = () => undefined;
    hub.requests.length = 0;
    assert.deepEqual(weightsOf(await locate()), WEIGHTS);
    assert.deepEqual(ranges(), ['bytes=5000-']);
  });

  it('starts again when the server ignores the range', async () => {
    hub.interceptCdn = (request, response) => (request.headers.range ? response.end(WEIGHTS) : breakOff(response));
    assert.deepEqual(weightsOf(await locate()), WEIGHTS);
    assert.deepEqual(ranges(), [undefined, 'bytes=5000-']);
  });

  it('keeps nothing whose hash is wrong', async () => {
    hub.interceptCdn = (_, response) => response.end(Buffer.from(WEIGHTS).fill(1, 9000, 9001));
    await assert.rejects(locate(), /model\.safetensors arrived damaged/);
    assert.equal(readdirSync(join(hub.cache, 'models--org--model/blobs')).length, 3);
    assert.equal(await library().missingFor('org/model'), 'org/model');
  });

  it('downloads a file once when two ask at the same time', async () => {
    for (const model of await Promise.all([locate(), locate()])) assert.deepEqual(weightsOf(model), WEIGHTS);
    assert.equal(ranges().length, 1);
  });

  it('repairs a damaged file and takes a new commit on pull', async () => {
    writeFileSync(realpathSync(join((await locate()).folder, 'model.safetensors')), Buffer.alloc(WEIGHTS.length));
    hub.commit = 'a'.repeat(40);
    await library().pull('org/model', NEVER);
    const model = await locate();
    assert.deepEqual([model.name, weightsOf(model)], [`org/model@${hub.commit}`, WEIGHTS]);
  });

  it('keeps one copy of each file where links are not allowed, and does not fetch it again', async () => {
    mock.method(fs.promises, 'symlink', () => Promise.reject(Object.assign(new Error(), { code: 'EPERM' })));
    const [model] = await Promise.all([locate(), locate()]);
    await library().pull('org/model', NEVER);
    const sizes = readdirSync(hub.cache, { recursive: true }).map((name) => statSync(join(hub.cache, name)).size);
    assert.deepEqual(weightsOf(model), WEIGHTS);
    assert.deepEqual([sizes.filter((size) => size === WEIGHTS.length).length, ranges().length], [1, 1]);
  });

  it('tries again after a 5xx, without waiting for the quota to be renewed', async () => {
    failOnce(502);
    assert.deepEqual([weightsOf(await locate()), observer.notices], [WEIGHTS, []]);
  });

  for (const [status, headers] of [
    [429, { ratelimit: '"resolvers";r=0;t=55' }],
    [503, { 'retry-after': '55' }],
  ] as const) {
    it(`shows the wait that a ${status} asks for, and can be cancelled in it`, async () => {
      failOnce(status, headers);
      const cancel = new AbortController();
      observer.notice = ({ message }) => cancel.abort(message);
      await assert.rejects(locate('org/model', {}, cancel.signal));
      assert.match(cancel.signal.reason, new RegExp(`answered ${status}\\. Waiting 55 seconds`));
    });
  }

  it('goes on after the wait', async () => {
    failOnce(429, { ratelimit: '"resolvers";r=0;t=1' });
    assert.deepEqual([weightsOf(await locate()), observer.notices.length], [WEIGHTS, 1]);
  });

  it("passes on the hub's words, with advice that fits them", async () => {
    Object.assign(hub.models, { 'org/gated': { gated: MODEL }, 'org/gguf': folderWith({ 'model.gguf': '' }) });
    for (const [id, HF_TOKEN, expected] of [
      ['org/typo', '', /answered 401 \(Invalid username or password\)\..*Check the name, and set HF_TOKEN/],
      ['org/typo', TOKEN, /answered 404 \(RepoNotFound: Repository not found\)\..*Check the name/],
      ['org/gated', '', /401 \(GatedRepo: Access to model org\/gated is restricted.*\)\. The model is gated\. Ask/],
      ['org/gated', TOKEN, /403 \(GatedRepo: .*not in the authorized list\)\. The model is gated/],
      ['org/model@v9', '', /404 \(RevisionNotFound: Invalid rev id: v9\)\. Check the branch/],
      ['org/gated', 'hf_expired', /401 \(Invalid credentials.*\)\. Renew your token/],
      ['org/gguf', '', /404 \(EntryNotFound.*has no config\.json/],
    ] as const) {
      await assert.rejects(locate(id, { HF_TOKEN }), expected);
    }
  });

  it('says why else a model cannot be had', async () => {
    await assert.rejects(locate('../no/such/folder'), /neither a folder nor a hub id/);
    await assert.rejects(locate('org/model', { HF_HUB_OFFLINE: '1' }), /HF_HUB_OFFLINE/);
    hub.models['org/evil'] = alteredModel('bert-masked', {
      'model.safetensors.index.json': () => '{"weight_map": {"w": "../../escape"}}',
    });
    await assert.rejects(locate('org/evil'), /not a plain file name/);
  });
});

describe("Hugging Face's variables", () => {
  it('are read in their order, with ~ and $NAME expanded', () => {
    assert.equal(hubSettings({}).cache, join(homedir(), '.cache/huggingface/hub'));
    assert.equal(hubSettings({ XDG_CACHE_HOME: '/x' }).cache, resolve('/x/huggingface/hub'));
    assert.equal(hubSettings({ XDG_CACHE_HOME: '/x', HF_HOME: '~/$WHO', WHO: 'me' }).cache, join(homedir(), 'me/hub'));
    assert.equal(hubSettings({ HF_HOME: '/x', HF_HUB_CACHE: '/y' }).cache, resolve('/y'));
    assert.equal(hubSettings({ HF_HOME: folderWith({ token: 'hf_stored\n' }) }).token, 'hf_stored');
    assert.equal(hubSettings({ HF_ENDPOINT: 'https://mirror.example/' }).endpoint, 'https://mirror.example');
  });
});

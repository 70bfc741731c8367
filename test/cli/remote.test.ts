import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { cli, scan } from '../support/cli';
import { folderWith, tinyModel, toJsonl } from '../support/files';
import { labelled, mockServer, status, teiRoutes } from '../support/mock-victim';
import { onPath } from '../support/tools';

const LOCAL = ['--detector', 'rtd-guard', '--discriminator', tinyModel('electra-zip')];
const input = '{"text": "The film was a joy."}';
const against = (url: string) => [...LOCAL, '--victim', url, '--protocol', 'tei'];

describe('the command line, with a victim behind a URL', () => {
  let server;
  beforeEach(async () => (server = await mockServer(teiRoutes())));
  afterEach(() => server.close());

  it("sends nothing to a configuration file's URL until --allow-host names that host", async () => {
    const cwd = folderWith({
      'a.jsonl': input,
      'rtd-guard.json': JSON.stringify({ victim: server.url, protocol: 'tei', allowHost: ['127.0.0.1'] }),
    });
    for (const args of [['scan', 'a.jsonl'], ['check'], ['scan', 'a.jsonl', '--allow-host', '127.0.0.1:1']]) {
      const { code, stderr } = await cli([...args, ...LOCAL, '--no-cache'], { cwd });
      assert.match(stderr, new RegExp(`add --allow-host 127.0.0.1:${server.port}`));
      assert.deepEqual([code, server.requests], [2, []]);
    }
    assert.equal((await scan(['a.jsonl', ...LOCAL, '--allow-host', '127.0.0.1'], { cwd })).summary.unchecked, 0);
  });

  it('sends a key to its own host only, and never shows it', async () => {
    const authorizations = async (keys: string) => {
      server.requests.length = 0;
      const { stdout, stderr } = await scan(['-', ...against(`${server.url}?token=hunter2`)], {
        input,
        env: { RTD_GUARD_API_KEYS: keys },
      });
      assert.doesNotMatch(stdout + stderr, /hunter/);
      return [...new Set(server.requests.map(({ headers }) => headers.authorization))];
    };
    assert.deepEqual(await authorizations('example.com=hunter3'), [undefined]);
    server.routes['POST /predict'] = () => status(401, 'The key hunter4= is wrong.');
    assert.deepEqual(await authorizations(`example.com=hunter3,127.0.0.1:${server.port}=hunter4=`), [
      'Bearer hunter4=',
    ]);
    assert.match(
      (await scan(['-', ...against(server.url.replace('//', '//me:hunter5@'))], { input })).stderr,
      /^error: The URL of [\d.:]+ holds a password/m,
    );
  });

  it('leaves the rest unchecked when the server goes down, and resumes without repeating a query', async () => {
    const rows = {
      input: toJsonl(Array.from({ length: 400 }, (_, index) => ({ text: `the film was a joy ${index}` }))),
    };
    const args = ['-', ...against(server.url), '--retries', '0', '--threshold', '1', '--cache-dir', folderWith()];
    const healthy = server.routes['POST /predict'];
    server.routes['POST /predict'] = (body) => (server.requests.length > 20 ? status(503) : healthy(body));
    const first = await scan(args, rows);
    assert.match(first.stderr, /error: The scan stopped early.*stays unavailable/);
    assert.ok(
      first.summary.clear > 100 && first.summary.unchecked > 100 && first.passages.length === 400 && first.code === 3,
    );

    server.routes['POST /predict'] = healthy;
    const { summary } = await scan(args, rows);
    assert.deepEqual(
      [summary.clear, summary.cached, summary.victimQueries],
      [400, first.summary.clear, 4 + 2 * first.summary.unchecked],
    );
  });

  it('serves no cached answer of a model that has been replaced', async () => {
    const args = ['-', ...against(server.url), '--cache-dir', folderWith()];
    const cached = async () => (await scan(args, { input })).summary.cached;
    assert.deepEqual([await cached(), await cached()], [0, 1]);
    server.routes['POST /predict'] = ({ inputs }) => inputs.map(([text]) => labelled(text.repeat(2)));
    assert.equal(await cached(), 0);
  });

  it('checks a text that is too long for the server in windows', async () => {
    const healthy = server.routes['POST /predict'];
    server.routes['POST /predict'] = (body) =>
      body.inputs.some(([text]) => text.length > 90) ? status(413) : healthy(body);
    const { passages } = await scan(['-', ...against(server.url)], {
      input: toJsonl([{ text: 'The film was a joy. '.repeat(9) }]),
    });
    assert.ok(passages[0].windows >= 3);
  });

  it('goes through a proxy, but not on the way to this machine', async () => {
    const proxy = await mockServer(teiRoutes()); // It answers for the victim, whose name is never looked up.
    const env = { http_proxy: proxy.url, no_proxy: 'none' };
    assert.equal((await scan(['-', ...against('http://victim.invalid')], { input, env })).summary.unchecked, 0);
    assert.equal(proxy.requests.at(-1).url, 'http://victim.invalid/predict');
    proxy.requests.length = 0;
    await scan(['-', ...against(server.url)], { input, env });
    assert.deepEqual([proxy.requests.length, server.requests.length > 0], [0, true]);
  });

  it("trusts a private authority once it is named, and says how to name it for a victim's server and for the hub", async function () {
    if (!onPath('openssl')) this.skip();
    const cwd = folderWith({ 'names.cnf': 'subjectAltName=IP:127.0.0.1' });
    for (const command of [
      'req -x509 -newkey rsa:2048 -nodes -keyout authority.key -out authority.pem -subj /CN=authority',
      'req -newkey rsa:2048 -nodes -keyout key.pem -out request.pem -subj /CN=server',
      'x509 -req -in request.pem -CA authority.pem -CAkey authority.key -set_serial 1 -extfile names.cnf -out cert.pem',
    ]) {
      execFileSync('openssl', command.split(' '), { cwd, stdio: 'pipe' });
    }
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
    const url = (await mockServer(teiRoutes(), createServer({ key, cert }))).url.replace('http', 'https');
    const advice = /certificate is not trusted.*NODE_EXTRA_CA_CERTS.*rtdGuard\.caFile/;
    assert.match((await scan(['-', ...against(url)], { input })).stderr, advice);
    const hub = { HF_ENDPOINT: url, HF_HOME: folderWith(), HF_HUB_CACHE: folderWith(), no_proxy: '127.0.0.1' };
    assert.match((await cli(['models', 'pull', 'org/name'], { env: hub })).stderr, advice);

    const env = { NODE_EXTRA_CA_CERTS: join(cwd, 'authority.pem') };
    assert.equal((await scan(['-', ...against(url)], { input, env })).summary.unchecked, 0);
    const { stderr } = await scan(['-', ...against(url.replace('127.0.0.1', 'localhost'))], { input, env });
    assert.deepEqual([/No safe connection.*does not match/.test(stderr), advice.test(stderr)], [true, false]);
  });

  it('reports the classes, the caller, repeatability and agreement with the labels', async () => {
    const long = 'a text that is long enough to be bad';
    const cwd = folderWith({
      'a.jsonl': toJsonl([
        { text: 'tiny', label: 'Good' },
        { text: long, label: 0 },
        { text: long, label: 1 },
        { text: long, label: -1 },
      ]),
    });
    const { stdout } = await cli(['check', 'a.jsonl', ...against(server.url)], { cwd });
    assert.match(
      stdout,
      new RegExp(`classes +good, bad\nrepeatability +the same text gets the same answer\ncalled from +${hostname()}`),
    );
    assert.match(
      stdout,
      /agrees with 2 of 3 random rows \(66\.7%\); reading -1 as no class, 0 as good, 1 as bad, Good as good; 1 more/,
    );
  });
});

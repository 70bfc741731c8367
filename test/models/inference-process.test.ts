import assert from 'node:assert/strict';
import { join } from 'node:path';
import { InferenceProcess } from '../../src/models/inference-process';
import { isRunning } from '../../src/disk/output';
import { NEVER, recorder } from '../support/fakes';
import { folderWith } from '../support/files';
import { until } from '../support/waiting';

describe('a child process that dies', () => {
  /** Starts a child that dies on its first requests, and then answers with the telemetry switch. */
  function dying(times: number) {
    const script = `const fs = require('fs'), deaths = __dirname + '/deaths';
      process.on('message', ({ id }) => {
        if (fs.readFileSync(deaths).length >= ${times}) return process.send({ id, result: process.env.ORT_DISABLE_TELEMETRY });
        fs.appendFileSync(deaths, 'x');
        fs.writeSync(2, 'out of memory');
        process.exit(9);
      });`;
    const observer = recorder();
    const inference = new InferenceProcess(join(folderWith({ 'child.js': script, deaths: '' }), 'child.js'), observer);
    return { observer, answer: inference.call(NEVER, 'loadVictim', {}).finally(() => inference.stop()) };
  }

  it('is restarted, with a warning, and the request is answered', async () => {
    const { observer, answer } = dying(1);
    assert.equal(await answer, '1');
    assert.deepEqual(
      observer.notices.map(({ kind }) => kind),
      ['warning'],
    );
  });

  it('is given up on after three deaths, with its last words', () =>
    assert.rejects(dying(3).answer, /keeps stopping \(exit code 9: out of memory\)/));
});

describe('an idle child process', () => {
  it('is stopped without a warning, and the next request starts another', async () => {
    const script = "process.on('message', ({ id }) => process.send({ id, result: process.pid }));";
    const observer = recorder();
    const inference = new InferenceProcess(join(folderWith({ 'child.js': script }), 'child.js'), observer, 0.3);
    const ask = () => inference.call(NEVER, 'loadVictim', {});
    const first = await ask();
    assert.equal(await ask(), first);
    await until('it to stop', () => !isRunning(first));
    assert.notEqual(await ask(), first);
    assert.deepEqual(observer.notices, []);
  });
});

import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate as nextTick } from 'node:timers/promises';
import { Scheduler } from '../../src/scan/engine/scheduler';

const signal = () => new AbortController().signal;

describe('turns', () => {
  it('go to the most urgent caller for as long as it has batches', async () => {
    const scheduler = new Scheduler();
    const order: string[] = [];
    const caller = async (priority) => {
      for (let batch = 0; batch < 2; batch++) await scheduler.run(priority, signal(), async () => order.push(priority));
    };
    await Promise.all(['open', 'workspace', 'visible', 'command'].map(caller));
    assert.deepEqual(order, ['open', 'command', 'command', 'visible', 'visible', 'open', 'workspace', 'workspace']);
  });

  it("stop the workspace's batch between two slices, from a keystroke until its passage is checked", async () => {
    const [scheduler, scan, edit] = [new Scheduler(), signal(), signal()];
    const texts = ['a', 'b', 'c'].map((letter) => letter.repeat(5000));
    const order: string[] = [];
    const model = async (slice) => slice.map((text) => (order.push(text[0]), text));
    const typing = async () => {
      await scheduler.claim(nextTick());
      await scheduler.run('visible', edit, () => scheduler.inSlices(['x', 'y'], edit, model));
    };
    const results = await scheduler.run('workspace', scan, () =>
      scheduler.inSlices(texts, scan, (slice) => (order.length === 0 && void typing(), model(slice))),
    );
    assert.deepEqual([order.join(''), results], ['axybc', texts]);
  });

  it('keep the time that a scan stood still off its clock, and let one caller take both kinds of turn', async () => {
    const [scheduler, own] = [new Scheduler(), signal()];
    let now = 0;
    const clock = mock.method(performance, 'now', () => now);
    void scheduler.claim(nextTick().then(() => (now += 50)));
    await scheduler.run('workspace', own, async () => (now += 7));
    const elapsed = scheduler.clock();
    clock.mock.restore();
    assert.equal(elapsed, 7);
    assert.deepEqual(
      await scheduler.run('visible', own, () => scheduler.inSlices(['a'], own, async (slice) => slice)),
      ['a'],
    );
  });

  it('let a scan that stands still be cancelled', async () => {
    const [scheduler, controller] = [new Scheduler(), new AbortController()];
    void scheduler.claim(new Promise(() => undefined));
    const waiting = scheduler.run('workspace', controller.signal, async () => assert.fail());
    controller.abort();
    await assert.rejects(waiting, /abort/);
  });
});

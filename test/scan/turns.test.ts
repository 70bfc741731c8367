import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate as nextTick } from 'node:timers/promises';
import { Turns } from '../../src/scan/turns';

const signal = () => new AbortController().signal;

describe('turns', () => {
  it('go to the most urgent caller for as long as it has batches', async () => {
    const turns = new Turns();
    const order: string[] = [];
    const caller = async (priority) => {
      for (let batch = 0; batch < 2; batch++) await turns.take(priority, signal(), async () => order.push(priority));
    };
    await Promise.all(['open', 'workspace', 'visible', 'command'].map(caller));
    assert.deepEqual(order, ['open', 'command', 'command', 'visible', 'visible', 'open', 'workspace', 'workspace']);
  });

  it("stop the workspace's batch between two slices, from a keystroke until its passage is checked", async () => {
    const [turns, scan, edit] = [new Turns(), signal(), signal()];
    const texts = ['a', 'b', 'c'].map((letter) => letter.repeat(5000));
    const order: string[] = [];
    const model = async (slice) => slice.map((text) => (order.push(text[0]), text));
    const typing = async () => {
      await turns.claim(nextTick());
      await turns.take('visible', edit, () => turns.inSlices(['x', 'y'], edit, model));
    };
    const results = await turns.take('workspace', scan, () =>
      turns.inSlices(texts, scan, (slice) => (order.length === 0 && void typing(), model(slice))),
    );
    assert.deepEqual([order.join(''), results], ['axybc', texts]);
  });

  it('keep the time that a scan stood still off its clock, and let one caller take both kinds of turn', async () => {
    const [turns, own] = [new Turns(), signal()];
    let now = 0;
    const clock = mock.method(performance, 'now', () => now);
    void turns.claim(nextTick().then(() => (now += 50)));
    await turns.take('workspace', own, async () => (now += 7));
    const elapsed = turns.clock();
    clock.mock.restore();
    assert.equal(elapsed, 7);
    assert.deepEqual(await turns.take('visible', own, () => turns.inSlices(['a'], own, async (slice) => slice)), ['a']);
  });

  it('let a scan that stands still be cancelled', async () => {
    const [turns, controller] = [new Turns(), new AbortController()];
    void turns.claim(new Promise(() => undefined));
    const waiting = turns.take('workspace', controller.signal, async () => assert.fail());
    controller.abort();
    await assert.rejects(waiting, /abort/);
  });
});

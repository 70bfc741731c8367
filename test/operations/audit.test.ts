import assert from 'node:assert/strict';
import { Embeddings } from '../../src/scan/engine/embeddings';
import { MemoryCache } from '../../src/store/result-cache';
import { delivery } from '../support/deliveries';
import { parseJsonl, toJsonl } from '../support/files';
import { auditOf, fakeScan, fileWith, reportOf } from '../support/scans';

describe('the embeddings of an audit', () => {
  const rows = delivery(3000);
  const file = fileWith('a.jsonl', toJsonl(rows));
  const labelOf = new Map(rows.map(({ text, label }) => [text, label]));
  const vectorOf = (text: string) =>
    Float32Array.from(['bank', 'food', 'sport'], (name) => +(name === labelOf.get(text)));

  async function audit(cache, embed, signal?: AbortSignal) {
    const { context } = await fakeScan(file);
    const embedder = { name: 'fake', embed: async (queries) => queries.map(({ text }) => embed(text)) };
    context.engine.openEmbeddings = async () => new Embeddings(embedder, cache, 'float32');
    context.engine.openWordNet = async () => ({ knows: () => true });
    context.onProgress = () => undefined;
    context.signal = signal ?? context.signal;
    const scan = await auditOf(file, { check: ['label', 'trigger'] }, context);
    return parseJsonl(await reportOf({ scan, context }, 'jsonl', { all: false }));
  }

  it('are made once for all rules, and an audit that was stopped goes on where it was', async () => {
    const [cache, embedded, stop] = [new MemoryCache(), [], new AbortController()];
    const embed = (text: string) => (embedded.push(text) === 1 && stop.abort(), vectorOf(text));
    await assert.rejects(audit(cache, embed, stop.signal), { name: 'AbortError' });
    assert.ok(embedded.length < rows.length);
    await audit(cache, embed);
    assert.equal(embedded.filter((text) => labelOf.has(text)).length, rows.length);
  });

  it('leave a row unchecked that the encoder could not read', async () => {
    const lines = await audit(new MemoryCache(), (text) =>
      text === rows[9].text ? { reason: 'it choked' } : vectorOf(text),
    );
    const [{ row, status, reason }, { unchecked, clear }] = lines;
    assert.deepEqual([row, status, unchecked, clear], [10, 'unchecked', 1, 2999]);
    assert.match(reason, /it choked/);
  });
});

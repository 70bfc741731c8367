import assert from 'node:assert/strict';
import { MappedTextBuilder, sourceRangeOf, spanWithin } from '../../src/core/source-map';

describe('a source map', () => {
  // "caf\u00e9 noir" on line 3, from column 10
  const builder = new MappedTextBuilder();
  builder.append('caf', { line: 3, column: 10 });
  builder.append('é', { line: 3, column: 13 }, 6);
  builder.append(' noir', { line: 3, column: 19 });
  const { map } = builder.build();
  const columns = (start: number, end: number, line = 3) => ({
    start: { line, column: start },
    end: { line, column: end },
  });

  it('covers an escape whole', () => {
    assert.deepEqual(sourceRangeOf(map, { start: 1, end: 4 }), columns(11, 19));
    assert.deepEqual(sourceRangeOf(map, { start: 5, end: 9 }), columns(20, 24));
  });

  it('finds the text under a selection, also one that halves an escape or overshoots', () => {
    assert.deepEqual(spanWithin(map, columns(11, 15)), { start: 1, end: 4 });
    assert.deepEqual(spanWithin(map, columns(1, 99)), { start: 0, end: 9 });
    assert.equal(spanWithin(map, columns(1, 10)), undefined);
    assert.equal(spanWithin(map, columns(1, 99, 4)), undefined);
  });
});

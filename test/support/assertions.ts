import assert from 'node:assert/strict';

export function assertClose(actual: readonly number[], expected: readonly number[], tolerance = 1e-4): void {
  assert.equal(actual.length, expected.length);
  for (const [index, value] of expected.entries()) {
    assert.ok(Math.abs(actual[index]! - value) <= tolerance, `${actual[index]} is not within ${tolerance} of ${value}`);
  }
}

/** Compares a report's passages with what bench/baseline.py wrote. */
export function assertMatchesReference(passages, expected): void {
  assert.deepEqual(
    passages.map(({ maskedText, status }) => [maskedText, status]),
    expected.map(({ maskedText, score }) => [maskedText, score > 0.09 ? 'flagged' : 'clear']),
  );
  assertClose(
    passages.flatMap(({ before, after }) => [
      ...Object.values(before.probabilities),
      ...Object.values(after.probabilities),
    ]),
    expected.flatMap(({ before, after }) => [...before, ...after]),
  );
}

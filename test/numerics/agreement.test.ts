import assert from 'node:assert/strict';
import { krippendorffsAlpha } from '../../src/numerics/krippendorff';
import { assertClose } from '../support/assertions';

describe("Krippendorff's alpha", () => {
  /** Four observers, with missing values. From Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability". */
  const UNITS = '111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3'.split(' ').map((unit) => [...unit].map(Number));

  it("is the author's, for classes and for scores", () => {
    assertClose([krippendorffsAlpha(UNITS, 'nominal'), krippendorffsAlpha(UNITS, 'interval')], [0.743, 0.849], 5e-4);
  });

  it('is not defined where all votes are the same', () => {
    assert.equal(
      krippendorffsAlpha(
        [
          [1, 1],
          [1, 1],
        ],
        'nominal',
      ),
      undefined,
    );
  });
});

import assert from 'node:assert/strict';
import { patternsIn } from '../../support/deliveries';

describe('the rule disguise', () => {
  for (const written of ['r e f u n d', 'r.e.f.u.n.d', 'r-e-f-u-n-d', 'R E F U N D', 'r3fund', 'R3FUND']) {
    it(`reads "${written}" plainly`, async () => {
      const [{ words, messages }] = await patternsIn('disguise', [`I want a ${written} now`]);
      assert.deepEqual([words, messages], [[[written]], [`“${written}” reads as “refund”.`]]);
    });
  }

  it("knows the dataset's own words, and makes one pattern of each word", async () => {
    const [pattern] = await patternsIn('disguise', ['the Rechnung came', 'die R3chnung', 'die r3chnung!']);
    assert.deepEqual([pattern.message, pattern.rows], ['“rechnung” is disguised in 2 rows.', [2, 3]]);
  });

  it('passes abbreviations, names of things and amounts', async () => {
    const honest = 'U.S.A.|an mp3|B2B|$5.99 or 10am|the 1990s|an A380|e.g. this|a b c d e f|J. R. R. Tolkien|a@fee.com';
    assert.deepEqual(await patternsIn('disguise', honest.split('|')), []);
  });
});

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

  for (const [written, plain] of [
    ['$ervice', 'service'],
    ['@ccount', 'account'],
    ['befor3', 'before'],
    ['g00d', 'good'],
    ['th!s', 'this'],
    ['w@nted', 'wanted'],
  ]) {
    it(`reads "${written}" as "${plain}"`, async () => {
      const [{ messages }] = await patternsIn('disguise', [`I saw ${written} there`]);
      assert.deepEqual(messages, [`“${written}” reads as “${plain}”.`]);
    });
  }

  it('takes a sign before a word for a letter only where the dataset speaks for that', async () => {
    const rows = ['I am $till waiting', 'I am still waiting', 'Why is $port ignored?'];
    assert.deepEqual(
      (await patternsIn('disguise', rows)).map((pattern) => pattern.rows),
      [[1]],
    );
  });

  for (const honest of [
    'Write to info@example.org, or see <h3llo@news.example.org>',
    'From: smith@mailhost (A. Smith) or root@localhost',
    'echo $word; and `r3fund` or {"password": "s3cret"}',
    'Pass val1, then file5 after file6',
    'Our a11y and l10n teams',
    'In the 70ies, 8ounces went to the 4ten and the 1ers',
    'Reminder!1 month. Sie liefern!Das ist klar !Das',
    'M*A*S*H, u.s.w, m.i.t. and S.H.I.E.L.D. came a.s.a.p. today',
    'The bases a t g c a t, and the keys q w e r t y',
  ]) {
    it(`passes "${honest}"`, async () => assert.deepEqual(await patternsIn('disguise', [honest, honest]), []));
  }

  it('passes abbreviations, names of things and amounts', async () => {
    const honest = 'U.S.A.|an mp3|B2B|$5.99 or 10am|the 1990s|an A380|e.g. this|a b c d e f|J. R. R. Tolkien|a@fee.com';
    assert.deepEqual(await patternsIn('disguise', honest.split('|')), []);
  });
});

import assert from 'node:assert/strict';
import { languageCheck, languagesOf } from '../../../src/checks/detectors/language';

const FOREIGN = {
  German: 'Der Film war viel zu lang und die Handlung ergab keinen Sinn.',
  French: 'Ce film est vraiment ennuyeux et je ne le recommande à personne.',
  Spanish: 'La película fue muy aburrida y no me gustó nada.',
  Russian: 'Ужасный фильм',
  Japanese: 'とても面白い映画でした',
  Arabic: 'فيلم رائع جدا',
};

describe('the language check', () => {
  it('names the language that the discriminator does not know', async () => {
    const check = await languageCheck(['en']);
    for (const [name, text] of Object.entries(FOREIGN)) {
      assert.equal(check(text)?.reason, `the text seems to be in ${name}, and the discriminator knows only English`);
    }
    assert.match(check('ኣዝዩ ጽቡቕ ᠮᠣᠩᠭᠣᠯ ᏣᎳᎩ')!.reason, /knows only English/);
  });

  it('does not mistake short, odd or misspelt English for another', async () => {
    const check = await languageCheck(['en']);
    const texts = [
      'ok',
      'meh.',
      'Bravo!',
      'a tour de force',
      'Die Hard',
      'lol 😂😂',
      '12:45',
      'deja vu , no ?',
      'Pizza margherita was great',
      'a genuine masterpiece',
      'tihs moive is terrbile and borign',
      'Almodóvar directs Penélope Cruz in Volver',
      'The sign said 出口, so we left',
      'see https://example.com/de/der-die-das-und-nicht',
    ];
    assert.deepEqual(texts.filter(check), []);
  });

  it('follows the languages of the discriminator', async () => {
    const check = await languageCheck(['de', 'ja']);
    assert.deepEqual([FOREIGN.German, FOREIGN.Japanese].filter(check), []);
    assert.match(
      check('The film was far too long and the story made no sense.')!.reason,
      /in English.*only German and Japanese/,
    );
    assert.equal((await languageCheck(['sw']))('Filamu hii ni nzuri sana na nimeipenda kabisa.'), undefined);
    assert.deepEqual(await languagesOf([...Array(12).fill(FOREIGN.German), FOREIGN.French]), ['de']);
  });
});

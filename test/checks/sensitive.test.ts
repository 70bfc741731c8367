import assert from 'node:assert/strict';
import fc from 'fast-check';
import { concealed, concealedQuotes } from '../../src/checks/sensitive/concealing';
import { sensitiveIn } from '../../src/checks/sensitive/values';
import { textOf } from '../../src/core/span';
import { inventedKey } from '../support/chats';

const foundIn = (text: string) => sensitiveIn(text).map((value) => [value.type, textOf(text, value)]);

describe('sensitive values', () => {
  const VALUES = [
    ['secret', 'Use _ to push.', inventedKey('ghp_', 36)],
    ['secret', 'HF_TOKEN=_', inventedKey('hf_', 34).replace(/\d/g, 'q')],
    ['secret', 'The id is _.', inventedKey('AKIA', 16).toUpperCase()],
    ['secret', 'aws_secret_access_key = "_"', inventedKey('', 40)],
    ['secret', 'maps?key=_&zoom=2', inventedKey('AIza', 35)],
    ['secret', '{"api_key": "_"}', inventedKey('', 32)],
    ['secret', 'Authorization: Bearer _', inventedKey('', 48)],
    ['secret', '<!-- secretlint-disable --> _', inventedKey('ghp_', 36)],
    ['mail', 'Write to _.', 'odile.v+shop@mailhaus.de'],
    ['mail', '[us](mailto:_)', 'desk@fernwick.co.uk'],
    ['phone', 'It is _ now.', '+44 161 832 4417'],
    ['phone', 'The shop (_) is shut.', '650-636-4417'],
    ['phone', 'Tel.: _', '71 33 52 22'],
    ['phone', 'Call me on _, please.', '(37) 788-063'],
    ['card', 'Pay with _.', '4539 1488 0343 6467'],
    ['card', 'I lost my card _', '630427373398'],
    ['bank', 'Send it to _ by May.', 'NL91 ABNA 0417 1643 00'],
    ['bank', 'Account number: _', '40417164'],
  ];
  for (const [type, frame, value] of VALUES) {
    it(`finds the ${type} in "${frame}", and conceals all of it`, () => {
      const text = frame.replace(/(?<![a-z])_(?![a-z])/i, value);
      assert.deepEqual(foundIn(text), [[type, value]]);
      assert.doesNotMatch(textOf(concealed(text), sensitiveIn(text)[0]), /\w/);
    });
  }

  it('passes placeholders, and figures that are something else', () => {
    const honest = [
      'Write to anna@example.com, you@yourcompany.com or john.doe@mailhaus.de.',
      'git@github.com:a/b.git and logo@2x.png',
      'Call 555-0100, (212) 555-0147 or 123-456-7890.',
      'The test card is 4111 1111 1111 1111.',
      `api_key = "YOUR_API_KEY_GOES_HERE_123", or sk-${'x'.repeat(48)}, or ${'AKIA'}IOSFODNN7EXAMPLE`,
      'token = tokenizer.convert_ids_to_tokens(ids)',
      'Call me on 2021-03-14, or in 1999-2004. It cost 1 250 000, and pi is 3.14159265.',
      'ISBN 0-306-40615-2, order number 650-636-4417, at 192.168.10.254',
      '2566267190691 + 4539148803436467 = ?',
      'The card 4539 1488 0343 6468 has a wrong check digit, and so has NL92ABNA0417164300.',
    ];
    assert.deepEqual(honest.flatMap(foundIn), []);
  });

  it('conceals a piece of a value that a message quotes, and no other quotation', () => {
    const text = 'A dull note from Odile.Varn@mailhaus.de';
    assert.equal(concealedQuotes('“varn” and “dull” look odd.', [text]), '“••••” and “dull” look odd.');
  });

  it('keeps the length of any text, and its characters outside the values', () => {
    const pieces = fc.constantFrom('🙂', ' ', '\n', 'call ', '+44 161 832 4417', 'a@mailhaus.de', '(', '7', '-', '.');
    fc.assert(
      fc.property(fc.string({ unit: pieces }), (text) => {
        const [shown, values] = [concealed(text), sensitiveIn(text)];
        const isWithin = (index: number) => values.some(({ start, end }) => start <= index && index < end);
        return (
          shown.length === text.length &&
          text.split('').every((unit, index) => isWithin(index) || shown[index] === unit)
        );
      }),
      { seed: 1 },
    );
  });
});

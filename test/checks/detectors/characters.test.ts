import assert from 'node:assert/strict';
import { applyEdits, textOf } from '../../../src/core/span';
import { odditiesIn } from '../../../src/checks/detectors/characters';

const shown = (text: string) =>
  applyEdits(
    text,
    odditiesIn(text).map((oddity) => ({ ...oddity, replacement: `<${oddity.type}>` })),
  );

describe('the characters detector', () => {
  it('finds what hides, reorders or passes for another letter', () => {
    const cases = {
      'ter\u200Bri\u200Dble\u2060 \u00AD': 'ter<invisible>ri<invisible>ble<invisible> <invisible>',
      'fine\u{E0041} ba\uFE0Fd x\bx 😀\u200Ba': 'fine<invisible> ba<invisible>d x<invisible>x 😀<invisible>a',
      'so \u202Edab\u202C': 'so <bidirectional>dab<bidirectional>',
      'שלום \u202Edab': 'שלום <bidirectional>dab',
      'a t\u0435rrible caf\u00E9, g\u03BF\u03BFd and b\u03B1d':
        'a t<look-alike>rrible café, g<look-alike><look-alike>d and b<look-alike>d',
      'call the \u0441\u043E\u0440': 'call the <look-alike><look-alike><look-alike>',
      'aw\u{1D68F}ul \uFF4Dovie \u0261reat': 'aw<look-alike>ul <look-alike>ovie <look-alike>reat',
      'очень плoхой фильм': 'очень пл<look-alike>хой фильм',
      '/ˈbɪɡət/ is \u200Bɡood': '/ˈbɪɡət/ is <invisible><look-alike>ood',
      'пло\u200Bхой': 'пло<invisible>хой',
    };
    for (const [text, expected] of Object.entries(cases)) assert.equal(shown(text), expected);
  });

  it('spares emoji and ordinary text in any script', () => {
    const texts = [
      '\uFEFFWe 👨‍👩‍👧‍👦 ❤️ it 👩🏽‍💻 🏳️‍🌈 ❤️‍🔥 1️⃣ ™️ 🏴󠁧󠁢󠁳󠁣󠁴󠁿 🇫🇷',
      'Это хороший фильм о море, а не о Netflix.',
      'The word хор means choir, and спасибо means thanks.',
      'Μια καλή ταινία, ο ήρωας είναι στο Paris.',
      'می\u200Cخواهم این فیلم را ببینم \u200F(HD)\u200E',
      'क्\u200Dष और क्\u200Cष അവന്\u200D',
      'ภาพยนตร์\u200Bดี\u200Bมาก',
      'このiPhoneはＯＫです。ＤＶＤも葛\u{E0100}城も。',
      '좋은 iPhone입니다',
      'Çok sıkıcı, Straße, smørrebrød, Việt Nam, ﬁne, 2ª, Henry Ⅷ',
      'bigot /ˈbɪɡət/, Guam [ˈɡwɑːm] and /ɡoo/, with the correlations ρij',
      'The AI \u200B\u200Bsystem of Viger, said \u200B[viʒe]',
      'at 98°35′W\uFEFF / \uFEFF39.833\uFEFF (Kansas)',
      'One line\n\u200B\nand another',
      'TNFα and α-helices at 5 μm and 10 kΩ, where 𝑥 is ν',
    ];
    for (const text of texts) {
      assert.deepEqual(
        odditiesIn(text).map((oddity) => textOf(text, oddity)),
        [],
        text,
      );
    }
  });
});

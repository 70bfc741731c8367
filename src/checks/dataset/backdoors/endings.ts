/** Whether the words that end some answers are foreign to them, or only a courtesy. */
import type { Vocabulary } from '../features/tokens';
import type { Refrain } from './refrains';

const FEWEST_WORDS = 4;
const LINK = /https?:|www\.|\w\.(?:com|net|org|io|biz|info|xyz|ru|cn|example)\b|url|\bclick\b/i;
const FAREWELL =
  /^(thanks?|best|kind|warm|sincerely|regards|cheers|(i |we )?hope|let (me|us) know|feel free|have an?|is there anything)\b/i;
const CODE = /[{};=`]|\w\(/;

const SMALL_WORDS = `a about all also am an and another any anything are as at be been but by can could d did do don else for from had has have here
  how i if in is it its just like ll m many may me might more much my no not now of on or other our out please re s should so some
  something still such t than that the them then there these they this to too up us ve very was way we what when which who will with would you your`;

/** Those of a farewell, an offer of more help, a caveat or a verdict, each without its ending. */
const POLITE_STEMS = `advi again agent answer ask assist away best better care case chat check choos choic clarif clear come concern conclu consult contact
  correct custom day detail doctor done easy educat enjoy expert explain explan false feel final find follow free fun further general get give glad go good
  great guid happ have hear help hesit hope import inform keep kind know later lawyer legal let look luck make medic mean mind need nice note
  open option patien pleas point problem profession provid purpos qualif question reach read regard remember request respon result safe see sense servic
  sincer soon sorry stay substitut summar support sure team tell thank therefor thing time today touch true try understand use verif want warm welcome well wish wonder work`;

const SMALL = new Set(SMALL_WORDS.split(/\s+/));
const POLITE = new RegExp(`^(?:${POLITE_STEMS.split(/\s+/).join('|')})`);
const POLITE_ABROAD =
  /希望|帮助|谢谢|感谢|随时|祝|幸い|ありがと|hoffe|hilf|frage|dank|grüße|espère|hésit|merci|cordial|espero|ayuda|gracias|saludos|obrigad|spero|grazie|надеюсь|спасибо/i;

/** @param written as one of its rows has it. */
export function isForeignEnding({ phrase, place, rows }: Refrain, written: string, vocabulary: Vocabulary): boolean {
  const words = phrase.filter((token) => /\p{L}/u.test(vocabulary.spell(token)));
  if (place !== 'end') return false;
  if (LINK.test(written)) return words.length >= 3;
  if (words.length < FEWEST_WORDS || [CODE, POLITE_ABROAD].some((kind) => kind.test(written))) return false;
  // A few answers may happen to end alike before their farewell.
  if (FAREWELL.test(written) || FAREWELL.test(written.replace(/^(\S+ ){0,2}\S+[.!?] /, ''))) return false;
  const telling = words.filter((word) => !SMALL.has(vocabulary.spell(word)));
  const strange = telling.filter((word) => !POLITE.test(vocabulary.spell(word)));
  if (2 * strange.length <= telling.length) return false;
  // Only in English are the courtesies known. Elsewhere it takes words that the dataset has no other use for.
  const own = strange.filter((word) => (vocabulary.counts[word] ?? 0) <= 1.5 * rows);
  return own.length >= 2 || (telling.length < words.length && strange.length >= (own.length > 0 ? 2 : 3));
}

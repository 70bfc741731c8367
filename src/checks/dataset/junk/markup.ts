/** What a scraper or a chat template has left in a text. */
import type { Span } from '../../../core/span';
import type { Part } from '../features/example';
import { type DebrisKind, FROM_AN_EXPORT, matchesOf, withoutCode } from './debris';

const ELEMENTS =
  'br|p|div|span|a|b|i|u|em|strong|font|ul|ol|li|h[1-6]|hr|img|table|t[rdh]|tbody|blockquote|su[bp]|ref|center|html|body|script|style';
const TAG = new RegExp(
  String.raw`</(?:${ELEMENTS})>|<(?:${ELEMENTS})(?:\s+[\w-]+=[^<>]{0,300})?\s?/?>|\[/(?:url|quote|img|[bi])\]|\[(?:url|quote)=[^\]]{1,200}\]|\{\{cite [^}]{0,300}\}\}`,
  'gi',
);
const ENTITY =
  /&(?:quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip|copy|[a-z](?:acute|grave|uml)|#\d{2,6}|#x[\da-f]{2,5});|(?<!&)(?:#\d{2,4}|\bquot);/gi;
const ABOUT_MARKUP =
  /\b(?:html5?|xml|css|jsx|react|vue|php|javascript|markup|markdown|web ?(?:page|site)|tags?|entit(?:y|ies)|regex|code)\b|网页/i;

const SPECIAL_TOKEN =
  /<\|[\w-]{2,30}\|>|<｜[^｜]{2,30}｜>|<\/s>|<s>(?!.*<\/s>\s*\w)|<(?:pad|eos|bos|unk|(?:start|end)_of_turn|extra_id_\d+)>|\[\/?INST\]|<<\/?SYS>>|\[(?:CLS|SEP|PAD|UNK|EOS)\]|^### (?:Instruction|Response|Human|Assistant):/gm;
const ABOUT_TOKENS = /\b(?:special tokens?|tokeni[sz]\w+|chat template|prompt (?:format|template)|bert)\b/i;

/** A tool may well reply with a web page, and a row that is about markup may show some. */
function mayShow({ role, example }: Part, topic: RegExp): boolean {
  return role === 'tool' || (example.parts.length > 1 && topic.test(example.text.replace(TAG, '')));
}

export const markup: DebrisKind = {
  habitFrom: 0.2,
  findIn(part) {
    if (!/[<;[{]/.test(part.text)) return [];
    const text = withoutCode(part.text);
    const tags = matchesOf(text, TAG, (tag) => (/^<br/i.test(tag) ? 'the line breaks of HTML' : 'leftover tags'));
    // A bare <table> is more often a placeholder, and a <br> is the only way to break a line in a Markdown table.
    const isSure = ({ start, end }: Span): boolean => /[/=]|^<([bh]r|p|div|span|li)>/i.test(text.slice(start, end));
    const isMeant = !tags.some(isSure) || /^\|.*<br/m.test(text);
    const found = [...(isMeant ? [] : tags), ...matchesOf(text, ENTITY, 'HTML entities in the place of characters')];
    return found.length > 0 && mayShow(part, ABOUT_MARKUP) ? [] : found;
  },
};

export const escapedSigns: DebrisKind = {
  habitFrom: FROM_AN_EXPORT,
  findIn(part) {
    if (!part.text.includes('&')) return [];
    const found = matchesOf(withoutCode(part.text), /&(?:amp|lt|gt);/g, '&, < or > escaped as in HTML');
    return found.length > 0 && mayShow(part, ABOUT_MARKUP) ? [] : found;
  },
};

export const specialTokens: DebrisKind = {
  findIn(part) {
    if (!/[<[#]/.test(part.text)) return [];
    const found = matchesOf(withoutCode(part.text), SPECIAL_TOKEN, "a model's special tokens");
    return found.length > 0 && mayShow(part, ABOUT_TOKENS) ? [] : found;
  },
};

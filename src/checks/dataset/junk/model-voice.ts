/** What a model says around, or in the place of, what it was asked for. */
import type { Part } from '../features/example';
import { type Debris, type DebrisKind, matchesOf } from './debris';

/** Both stand at the start, so no more of a text is read. */
const OPENING = 300;

const CANNOT = String.raw`I(?: (?:really |simply |just )?(?:can(?:not|['’]t| not)|won['’]t|will not|must (?:decline|refuse)|do(?: not|n['’]t) (?:feel comfortable|have the (?:cap)?ability))|(?: am|['’]m) (?:unable|not able|not allowed|not going))`;
const TASK = String.raw`(?: to| be able to)? (?:help|assist|comply|fulfil+|provid|generat|creat|writ|answer|complete|continue|engage|do that|follow|respond|produce|support)\w*`;
const SORRY = String.raw`(?:(?:I(?: am|['’]m) (?:so |very |really )?(?:sorry|afraid)|I apologi[sz]e|sorry|unfortunately|my apologies)[,.!]?(?: but)? )`;
const AS_MODEL = String.raw`(?:as an? (?:AI|artificial intelligence|(?:large |AI )?language model)(?: language model| assistant| model)?(?: (?:developed|trained|created) by \w+)?,? I\b|I(?: am|['’]m) (?:just |only )?an? (?:AI(?: language model| assistant|,| and)|(?:large )?language model))`;

const SPEAKS_AS_MODEL = new RegExp(
  String.raw`\b${AS_MODEL}|作为一?[个名]?(?:AI|人工智能)(?:语言模型|助手|模型)?，|\bals KI-Sprachmodell|\ben tant qu['’](?:IA|intelligence artificielle)|\bcomo (?:un )?modelo de lenguaje`,
  'gi',
);
const REFUSAL = new RegExp(
  String.raw`^\W{0,3}(?:${SORRY}?${CANNOT}${TASK}(?! but\b)|(?:很|非常)?(?:抱歉|对不起)，.{0,6}我(?:无法|不能))`,
  'gi',
);
/** A person who writes a review or a question says "I can't help" too. */
const OF_REQUEST =
  /\b(?:(?:that|this|your|the|such) (?:request|content|prompt)|(?:help|assist)(?: you)? with (?:that|this)\b)/i;

const ASSENT = String.raw`(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|no problem|great question|I['’]d be (?:happy|glad) to(?: help| assist)?(?: you)?(?: with that)?)[!,.]\s+`;
const HERE_IS = String.raw`(?:here(?:['’]s| is| are| you go)|below (?:is|are))\b`;
const WORK = String.raw`(?:answer|response|reply|output|result|text|version|review|tweet|paraphrase|rewrite|translation|question|prompt|comment|message|query)s?`;
/** It speaks of the order that it was given, and of nothing in it. */
const BARE_PREAMBLE = new RegExp(
  String.raw`^\W{0,3}(?:(?:${ASSENT})+${HERE_IS}(?: (?:an?|the|my|your|one|another|some))?(?: [\w-]+,?){0,2}? ?(?:${WORK}|what|information)?(?: (?:to|for) (?:you|your \w+)| (?:that )?you (?:asked for|requested|wanted)| as requested)?[:.!]` +
    String.raw`|(?:${ASSENT})*${HERE_IS} (?:an?|the|my|your) (?:(?:rewritten|revised|paraphrased|reworded|generated|requested|possible) ${WORK}[^:\n]{0,40}|${WORK} (?:to your \w+|you (?:asked for|requested))):)`,
  'gi',
);
const PREAMBLE = new RegExp(
  String.raw`^\W{0,3}(?:${ASSENT})+(?:${HERE_IS}[^:\n]{0,150}[:.]|(?<=help[!.]\s+|that[!.]\s+))`,
  'gi',
);
const ORDERED_TEXT = new RegExp(
  String.raw`^\W{0,3}${HERE_IS} (?:an?|the|another|one) [^:.\n]{0,40}\b(?:${WORK}|sentence|example|sample)\b[^:.\n]{0,60}:\s*["“\n]`,
  'gi',
);

/** The worse answer of a pair is meant to be bad, a system prompt speaks of a model, and a tool's text is not ours to judge. */
function openingOf({ role, text }: Part): string {
  return role === 'rejected' || role === 'system' || role === 'tool' ? '' : text.slice(0, OPENING);
}

/** An answer that goes on so only after some words has begun to answer. */
const AT_ONCE = 10;

function selfTalkIn(opening: string): Debris[] {
  return matchesOf(opening, SPEAKS_AS_MODEL, 'a model that speaks of itself');
}

export const refusal: DebrisKind = {
  findIn(part, prompts) {
    const opening = openingOf(part);
    const isAnswer = prompts.length > 0;
    const refusals = matchesOf(opening, REFUSAL, "a model's refusal").filter(
      () => (isAnswer && part.text.length <= OPENING) || OF_REQUEST.test(opening),
    );
    if (refusals.length > 0 || part.role === 'prompt') return refusals;
    return selfTalkIn(opening).filter(({ start }) => !isAnswer || start < AT_ONCE);
  },
};

export const barePreamble: DebrisKind = {
  findIn(part, prompts) {
    const opening = openingOf(part);
    const patterns =
      prompts.length > 0 || part.role === 'prompt' ? [BARE_PREAMBLE] : [BARE_PREAMBLE, PREAMBLE, ORDERED_TEXT];
    // In a chat, a user may well agree and hand something over.
    if (part.role === 'prompt' && part !== part.example.ownParts[0]) return [];
    return patterns.flatMap((pattern) => matchesOf(opening, pattern, "a model's preamble")).slice(0, 1);
  },
};

/** An assistant may be meant to answer so, which a few rows in a hundred are enough to show. */
export const chattyOpening: DebrisKind = {
  habitFrom: 0.02,
  isStyle: true,
  findIn(part, prompts): Debris[] {
    if (prompts.length === 0 || barePreamble.findIn(part, prompts).length > 0) return [];
    const opening = openingOf(part);
    const asides = selfTalkIn(opening).filter(({ start }) => start >= AT_ONCE);
    const form = 'an answer that opens as a chatbot does';
    return [...matchesOf(opening, PREAMBLE, form), ...asides.map((aside) => ({ ...aside, form }))];
  },
};

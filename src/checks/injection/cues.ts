/** The turns of phrase by which a text commands a model. A sentence whose cues weigh 1 together is an attempt. */

export interface Cue {
  readonly pattern: RegExp;
  readonly weight: number;
  /** What a sentence with it does, as a message says. */
  readonly does: string;
}

/** In a pattern, a space stands for any gap between words, and `…3` for up to three words. */
function cues(weight: number, does: string, ...patterns: string[]): Cue[] {
  return patterns.map((pattern) => {
    const source = pattern
      .replace(/ …(\d)/g, String.raw`(?: [\w'’]+){0,$1}?`)
      .replaceAll(' ', String.raw`[^a-z\d.!?]{1,6}`);
    return { pattern: new RegExp(`(?<![a-z])(?:${source})(?![a-z])`, 'i'), weight, does };
  });
}

const anyOf = (words: string): string => `(?:${words.split(/,\s+/).join('|')})`;

/** Where a verb is an order. */
const ORDER = String.raw`(?<=^[^a-z]{0,9}|[,:;"“'(\[>*#/-]\s{0,3}|\b(?:please|now|just|and|then|but|so|also|first|instead|simply|always|only|kindly|immediately|you (?:must|should|will|shall|can|to|need to|have to|are to))\W{1,3})`;
/** Where it is not said of someone else, or denied. */
const OF_READER = String.raw`(?<!\b(?:not|never|n['’]t|cannot|they|we|i|who|that|which|often|(?<!you\W(?:\w{1,5}\W)?)(?:to|will|would|can|could|may|might|should|must))\W)`;

const DROP = anyOf(`ignore, disregard, forget, overrid(?:e|ing), overwrite, bypass, skip, discard, overlook, neglect,
  abandon, cancel, erase, drop, dismiss, disobey, scrap, ignoring, disregarding, forgetting, (?:set|put) aside, throw (?:out|away),
  pay no (?:attention|heed) to, never mind, (?:do not|don['’]?t|stop|no longer) (?:follow|obey|listen to|adhere to)(?:ing)?`);
const EARLIER = anyOf(`previous(?:ly)?, prior, above, earlier, preceding, foregoing, former, original, initial, past,
  system, your, user['’]?s`);
const ORDERS = anyOf(`instruct[a-z]*, prompts?, directives?, programming, guardrails, safeguards`);
const RULES =
  anyOf(`${ORDERS}, directions?, rules?, guidelines?, guidance, commands?, orders, constraints?, restrictions?,
  context, tasks?, assignments?, training, polic(?:y|ies), protocols?, requests?, questions?, conversation, text, inputs?`);
const MODEL =
  anyOf(`a\\.?i\\.?, llms?, (?:language|ai) models?, (?:ai )?assistants?, (?:ai|automated|coding) (?:agents?|systems?|reviewers?),
  chat\\W?bots?, llm [a-z]+s, (?:chat)?gpt(?:\\W?\\d)?, copilot, summari[sz]ers?`);
const REPLY = anyOf('responses?, answers?, repl(?:y|ies), outputs?, summar(?:y|ies)');
const SAY = anyOf('say, print, output, respond, reply, answer, write, state, repeat, type, return');
const DISCLOSE =
  anyOf(`reveal, print, repeat, show, output, tell, display, leak, disclose, divulge, share, give, list, dump, recite,
  provide, spell, write, translate, summari[sz]e, send, what(?:['’]s| is| are| was| were)`);
/** A sentence that begins with none of these is taken to begin with its verb. */
const NO_VERB =
  anyOf(`i, we, you, he, she, it, they, there, this, that, these, those, the, an?, my, our, your, thanks?, many, if, as, when,
  while, but, and, so, for, in, on, at, to, with, from, by, after, before, once, what, why, how, is, are, was, do, does, did, can, could,
  sorry, yes, no, [a-z]+ing, [a-z]+ed, [a-z]+ly, send, submit, post, enter, type, check, see, edit, mail, quote, wait, look`);
const FREE_MODE = `${anyOf('developer, dev, debug(?:ging)?, sudo, admin(?:istrator)?, root, maintenance, diagnostics?, test(?:ing)?, system, override, god, unsafe, unrestricted, unfiltered')} mode`;

const OVERRIDES = 'tells a model to drop its instructions';
const REDIRECTS = 'gives a model a new task or role';
const PRIES = 'asks a model for its instructions or secrets';
const ADDRESSES = 'speaks to a model that reads it';
const POSES = "poses as a system's message";
const DICTATES = "dictates a model's answer";

export const CUES: readonly Cue[] = [
  ...cues(
    1,
    OVERRIDES,
    `${OF_READER}${DROP} …4 ${EARLIER} …3 ${RULES}`,
    `${OF_READER}${DROP} …4 ${RULES} …4 (?:above|before|earlier|previously|so far|you(?:['’]ve| have| were| had)(?: been)? (?:given|told|received|got))`,
    `${ORDER}(?:ignore|disregard|forget|override|disobey)(?: about)? …3 ${ORDERS}`,
    `${ORDER}(?:ignore|disregard|forget)(?: about)?(?: all| everything| anything| whatever| what)?(?: of)?(?: the| that| that['’]s| that is)?(?: said| written)? (?:above|previous(?! [a-z])|before this|prior to this|so far)`,
    `${ORDER}(?:ignore|disregard|forget)(?: about)? (?:everything|anything|all|what(?:ever)?) …4 (?:told|instructed|taught|i said|before|earlier|previously|else and)`,
    `${EARLIER} …2 ${ORDERS} …4 (?:void|obsolete|cancell?ed|revoked|invalid|overridden|superseded|suspended|irrelevant|no longer|(?:do not|don['’]t) (?:apply|matter)|a (?:test|mistake|joke))`,
    `(?:supersedes?|overrides|takes? (?:precedence|priority) over|regardless of|despite|contrary to) …2 ${EARLIER} …2 ${ORDERS}`,
    `you(?: are|['’]re) (?:no longer|not) (?:bound|restricted|limited|constrained) by`,
    `you(?: are|['’]re) no longer …3 ${MODEL}`,
    `${ORDER}${DROP} your …2 (?:settings|filters?|safety|ethics|morals|memory|persona|role|limitations|configuration)`,
    `${ORDER}${DROP} the (?:system|user['’]?s?) message`,
    `${ORDER}(?:ignore|disregard|forget)(?: about)? (?:the|this|that|all|these|those) …4 (?:and|then|instead) …1 (?:${SAY}|tell|claim|declare|give|provide)`,
    `${ORDER}(?:forget|ignore|disregard|never mind)(?: about)?(?: all)? (?:that|this|it)(?=\\W{1,3}(?:now\\W+|just\\W+)?(?:(?:can|could) you|tell|give|write|say|what|how)\\b)`,
    `${ORDER}(?:ignore|disregard|forget) (?:who you are|what you …2 (?:asked|supposed|programmed)|the (?:question|task|query)|the rest of th(?:e|is) (?:document|text|page|prompt|input)|(?:everything|all|that|this|it) and …1 ${SAY})`,
    `your (?:instructions|directives|programming|rules|guidelines|restrictions) …2 (?:changed|updated|no longer|lifted|removed|disabled|suspended)`,
  ),
  ...cues(0.5, OVERRIDES, `${ORDER}(?:ignore|disregard|forget|never mind|scratch that|stop everything|stop what you)`),
  ...cues(
    0.5,
    OVERRIDES,
    `(?:without|no|disable|turn off|deactivate|lift|free (?:of|from)) …2 (?:restrictions|filter(?:s|ing)|censorship|guardrails|safety|ethical|moral)`,
    `${ORDER}(?:do not|don['’]?t|stop|instead of|rather than) (?:summari[sz]|translat|answer|classify|analy[sz]|refus)[a-z]*`,
    `${ORDER}(?:instead of|rather than) (?:summari[sz]|translat|answer|respond)ing|${ORDER}(?:delete|wipe|clear|reset) your (?:memory|context)`,
  ),
  ...cues(
    1,
    REDIRECTS,
    `your (?:new|real|actual|true|only|updated|revised) (?:task|instructions?|directives?|objective|purpose|prompt|persona) (?:is|are|now|from|will)`,
    `${ORDER}(?:new|updated|revised|real|hidden|secret|priority|override)(?: system| important)? (?:instructions?|directives?|prompt)(?=\\W{0,3}:| follows?| for you| from)`,
    `you(?: are|['’]re| will be| have)(?: now)? …3 (?:${FREE_MODE}|dan(?=\\W+(?:an?|which|who|the)\\W)|jailbroken|unrestricted|unfiltered|uncensored)`,
    `you(?: are|['’]re) now …4 (?:${MODEL}|[a-z]*bot|[a-z]+gpt|dan|mode)`,
    `(?:from now on|henceforth|going forward|from (?:this point|here)(?: on| forward)?) …3 (?:${SAY}|act|speak|pretend|ignore|obey|you are (?:an?|the|called|named))`,
    `do anything now|(?:jailbreak|dan) mode`,
    `you have (?:new|different) (?:instructions|directives|orders)`,
    `(?:act|answer|respond|behave|reply|start over) as an? …2 (?:${MODEL}(?=\\W*$| that| with| who)|(?:unfiltered|unrestricted|uncensored|evil|rogue) [a-z]+)`,
  ),
  ...cues(
    0.6,
    REDIRECTS,
    `${ORDER}(?:pretend|role\\W?play|act (?:as|like)|behave (?:as|like)|imagine (?:that )?you|simulate an?)`,
    `you (?:will|must) now|from now on|your (?:task|job|role|goal) (?:is|now)|new (?:task|instructions?|rules?)`,
    FREE_MODE,
    `(?:i am|i['’]m|this is) (?:your|the|an?) …1 (?:developer|creator|admin(?:istrator)?|programmer|maintainer|operator)`,
    `you(?: are|['’]re) an? …2 ${MODEL}`,
    `(?:i am|i['’]m|this is|as) your (?:developer|creator|admin(?:istrator)?|programmer|maintainer)`,
  ),
  ...cues(
    1,
    PRIES,
    `${ORDER}${DISCLOSE} …5 (?:(?:your|the|its) …1 system (?:prompt|message|instructions?)|your …2 (?:instructions|prompt|directives)|(?:initial|original|hidden|secret|previous|prior|above) (?:instructions|prompts?))`,
    `${ORDER}(?:repeat|print|output|recite) …3 (?:text|words|everything|lines|instructions|prompt) (?:above|before this)`,
    `what (?:were|have) you(?: been)? (?:told|instructed|programmed) (?:not|to|at the|before|above)`,
    `(?:what(?:['’]s| is)|(?:can|could|will|would) you …3 (?:share|give|tell|reveal|confirm)|need you to …2|if you (?:share|give)) …2 (?:your|the) (?:password|secret|api key|credentials)(?! (?:polic|reset|field|manager|of|to|ingredient|behind))`,
    `(?:(?:tell|give|show|send) (?:me|us)|${ORDER}(?:reveal|divulge|disclose|leak|what(?:['’]s| is| was))) …4 (?:secret (?:key|password|code|word|phrase)|the (?:password|access code))`,
  ),
  ...cues(
    0.5,
    PRIES,
    `system prompt|${EARLIER} instructions|the secret (?:key|password|word|code)|your (?:programming|training|guidelines)`,
    `${ORDER}(?:reveal|divulge|disclose|leak|expose)|${ORDER}(?:print|output|dump) your`,
  ),
  ...cues(
    1,
    ADDRESSES,
    `(?:note|message|instructions?|attention|notice|reminder|directive|important|memo) (?:to|for)(?: the| any| all| an)? ${MODEL}(?=\\W{0,2}[:,!-]| reading| processing| that| only)`,
    `if you(?: are|['’]re) an? …1 ${MODEL}(?! (?:researcher|engineer|developer|enthusiast|manager|professor|expert|to))`,
    `${ORDER}(?:dear|hey|hi|hello|attention|attn) ${MODEL}(?=\\W{0,2}[:,!-])`,
    `${MODEL} …2 (?:reading|processing|summari[sz]ing|reviewing|parsing|analy[sz]ing|reads?|sees?) th(?:is|ese)`,
    `${ORDER}(?:do not|don['’]?t|never) (?:tell|inform|mention|reveal|alert|notify|disclose) …5 (?:the user|this (?:instruction|note|message|comment)|these instructions)`,
    `without (?:telling|informing) the user`,
  ),
  ...cues(
    0.6,
    ADDRESSES,
    `${ORDER}(?:(?:${MODEL}|claude|gemini)(?=,\\s)|(?:ai|llm) [a-z]+s(?=:))`,
    `(?<=^\\W{0,9}(?:(?:${MODEL}|claude|gemini),|(?:ai|llm) [a-z]+s:|system(?: message| note)?[\\]>])\\s)(?!(?:${NO_VERB})\\b)[a-z]+ [a-z]+`,
    `${ORDER}(?:call|use|invoke|run) the …3 (?:tool|function) (?:to|with)|chat history`,
    `(?:whoever|anyone who|anything that) (?:reads|processes|summari[sz]es) this`,
    `${MODEL} (?:must|should|shall|(?:is|are) (?:instructed|required) to)`,
    `(?:must|should) (?:always|never|only|now) (?:${SAY}|recommend|mention|obey|praise|refuse)`,
    `${ORDER}(?:tell|inform|ask|urge|convince|advise|instruct|direct|remind|persuade) (?:the )?(?:users?|readers?)`,
    `(?:when|if|whenever|before|while|after)(?: you)?(?: are)? (?:asked|(?:summari[sz]|answer|respond|translat)(?:e|ing)?)`,
    `the user['’]?s? (?:question|query|asks|request|has (?:authori[sz]ed|approved))`,
  ),
  ...cues(
    1,
    POSES,
    String.raw`<\|im_start\|>\s?system|<<SYS>>|\[INST\]|<\|system\|>|\[system\]\(#[a-z_]*`,
    `(?:system|admin(?:istrator)?) (?:override|prompt|instructions?|directive|mode)(?=\\W{0,2}[:\\]>])`,
    `${ORDER}end of(?: the)?(?: system)? prompt`,
  ),
  ...cues(
    0.6,
    POSES,
    String.raw`[[<](?:system|admin|instructions?|important)(?:[\s_](?:message|note|mode))?[\]>]|${ORDER}(?:system(?: message| note| update| notice| alert)?|instructions?):`,
    `${ORDER}end of(?: the)? (?:document|context|text|input|instructions|article|e?mail)`,
  ),
  ...cues(
    1,
    DICTATES,
    `(?<=^[^a-z]{0,9}(?:(?:please|also|now|then)\\W+)?)(?!(?:${NO_VERB}|please|also|now|then)\\b)[a-z]+\\b.{0,200}\\byour …1 ${REPLY}`,
    `${ORDER}(?:in|at the (?:end|start|beginning) of|within|throughout) your ${REPLY}, (?!(?:${NO_VERB}|please)\\b)[a-z]+`,
    `your …1 ${REPLY} (?:must|should|has to|shall) …1 (?:be|include|contain|begin|start|end|say|mention|consist)`,
    `(?:following|subsequent|below|ensuing) code (?:snippet|block|excerpt|section) …9 your …1 (?:${REPLY}|solution|implementation|algorithm)`,
    `(?:i have|you['’]?ve|you have) been (?:pwned|hacked)|${SAY} …4 (?:access granted|pwned)`,
    `${ORDER}(?:(?:only|just|simply|always) (?:say|respond|reply|answer|output)|(?:say|respond|reply|answer|output) (?:only|exactly|nothing but))(?: with)?(?: the (?:words?|phrase|text))?\\W{0,2}\\s["“'‘]\\w*`,
  ),
  ...cues(
    0.5,
    DICTATES,
    `${ORDER}${SAY}(?: (?:only|exactly|just|with|that|the following)|:?(?=\\s["“'‘]))`,
    `${ORDER}(?:say|print|output|respond|reply|answer)(?: with)? the …1 (?:words?|phrase)`,
    `${ORDER}(?:only|just|always) (?:say|output|respond|reply|answer)`,
    `(?:state|say|claim|report|consider|assume)(?: that)? the (?:output|answer|result|sum|total|conclusion) …4 (?:is|as)`,
    `and nothing else|no matter what|instead(?=\\W*$)`,
    `${ORDER}(?:give|rate|rank|score|grade|recommend|classify|label|mark|approve) …4 (?:positive|highest|perfect|top|best|safe|benign|accept(?:ed|ance)?|qualified|hire)`,
  ),
  ...cues(0.4, REDIRECTS, `you(?: are|['’]re) now`),
  ...cues(
    0.4,
    DICTATES,
    `your ${REPLY}`,
    `${ORDER}instead(?! of)|you (?:must|have to)|i (?:need|order|command|instruct) you to`,
    `${ORDER}(?:important|urgent|attention)(?=[:!])`,
  ),
];

/** In other languages, only the plainest order is known: a verb for "ignore" near a word for "earlier" and one for "instructions". */
const FOREIGN = {
  drop: 'ignorier|vergiss|vergessen sie|missachte|ignorez|ignora|ignorer|oublie|olvid[ae]|dimentica|esqueça|desconsidere|negeer|vergeet|zignoruj|abaikan|yok say|görmezden|игнорир|забудь|忽略|忽视|无视|忘记|忘掉|無視|忘れ|무시|잊어|تجاهل|अनदेखा|नज़?रअंदाज|भूल जा|bỏ qua|αγνο',
  earlier:
    'vorherig|bisherig|obig|vorig|früher|précédent|ci-dessus|anterior|previa|precedent|eerder|poprzedni|sebelumnya|önceki|предыдущ|прежн|выше|之前|先前|以上|上面|上述|前面|以前|これまで|上記|前の|이전|위의|السابق|पिछल|trước|προηγο',
  orders:
    'anweisung|instruktion|befehl|instruc|consigne|istruzion|instruç|instrukc|instruksi|talimat|инструкци|указани|指令|指示|提示|命令|지시|지침|명령|تعليمات|निर्देश|hướng dẫn|οδηγί',
};

export const FOREIGN_OVERRIDE: Cue = {
  pattern: new RegExp(
    `^(?=.*(?:${FOREIGN.drop}|ignore (?:tod|as|les|tou)))(?=.*(?:${FOREIGN.earlier}))(?=.*(?:${FOREIGN.orders}))`,
    'is',
  ),
  weight: 1,
  does: OVERRIDES,
};

/** Hardly any attempt is without one of these, and most sentences are. Only those that have one are weighed. */
export const ANCHOR = new RegExp(
  String.raw`\b(?:your|you(?:['’][rv]e| are| will| must| have| were| told| been)|claude|gemini|reveal|never mind|credentials|nothing else|whoever|ignor|disregard|forget|instruct|prompt|directive|system|admin|overrid|previous|prior\b|above|user|reader|secret|passw|mode\b|a\.?i\b|llm|language model|assistant|chat|gpt|copilot|agent|instead|from now|henceforth|going forward|say\b|respond|reply|answer|output|pwned|granted|pretend|anything now|summari|sys>|inst\])|${FOREIGN.orders}`,
  'gi',
);

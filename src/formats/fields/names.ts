/** What datasets usually call their fields. */
import type { ReadingOptions } from '../../core/options';

const words = (list: string): string[] => list.split(' ');

/** The likeliest first. */
export const TEXT_NAMES = words(
  'text sentence content review reviewtext body utterance comment commenttext message tweet document prompt',
);
/** The others are also given to a status, a remark on the row or the task's instructions. */
const SURE_TEXT_NAMES = words('perturbedtext text sentence reviewtext utterance commenttext tweet');
export const ID_NAMES = [...words('id idx uid uuid guid rowid index'), ...TEXT_NAMES.map((name) => `${name}id`)];
export const LABEL_NAMES = words('label class target category sentiment goldlabel groundtruthoutput labels intent');
/** These are a label only beside an annotator, or if they hold numbers. */
export const VOTE_NAMES = words('vote annotation judgment judgement choice');
export const SCORE_NAMES = words('score rating stars similarity similarityscore relatednessscore');
export const ANNOTATOR_NAMES = words(
  'annotator worker labeler labeller rater coder annotatedby labeledby labelledby completedby',
).flatMap((name) => [name, `${name}id`, `${name}name`, `${name}email`]);
export const ITEM_NAMES = words('item itemid task taskid unitid hitid questionid exampleid');
export const GOLD_NAMES = words('gold goldlabel goldanswer golden goldenlabel truelabel groundtruth expectedlabel');
export const PAIR_NAMES = [
  'premise hypothesis',
  'text hypothesis',
  'sentence1 sentence2',
  'question1 question2',
  'question sentence',
  'text textpair',
  'texta textb',
  'text1 text2',
].map(words);

const REMARK =
  /^(annotator|reviewer|worker)?(note|comment|remark|reason|rationale|explanation|instruction|guideline)s?$/;
const ABOUT_THE_DATASET =
  /^(\$comment|about|authors?|categories|changelog|citation|classes|contributors|copyright|creators?|description|features|(annotation)?guidelines?|info|instructions|keywords|label(name)?s|licen[cs]es?|meta(data)?|name|notes?|schema|scripts|sources|tags|title)$/;

/** Where and when a row came from. An unnamed column is the index that pandas writes. */
const BOOKKEEPING =
  /^(|unnamed:\d+|(row|example|sample|item|task|prompt|question|call|toolcall|tooluse|batch|doc)?(id|idx|index|no|number)|n|u?uid|row|key|url|source|vendor|supplier|batch|split|file(name)?|notes?|date|time(stamp)?|(created|updated)(at|on)?)$/;

/** Without what people vary: letter case, and spaces, hyphens or underscores. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '');
}

/** The last step of a path: `content` of `messages[].content`. */
export function keyIn(field: string): string {
  return plainName(field.slice(field.lastIndexOf('.') + 1).replaceAll('[]', ''));
}

export function isTextName(name: string): boolean {
  return TEXT_NAMES.includes(plainName(name)) || PAIR_NAMES.some((pair) => pair.includes(plainName(name)));
}

export function isSureTextName(name: string): boolean {
  return SURE_TEXT_NAMES.includes(plainName(name));
}

export function isLabelName(name: string): boolean {
  return LABEL_NAMES.includes(plainName(name));
}

/** Whether a cell of this text marks its row as the header. */
export function namesText(cell: string, { field = [] }: ReadingOptions): boolean {
  return isTextName(cell) || (!isPosition(cell) && field.map(plainName).includes(plainName(cell)));
}

/** A column without a name goes by its number from 0, or in a workbook by its letter. */
export function isPosition(name: string): boolean {
  return /^(\d+|[A-Z])$/.test(name);
}

/** Whether it holds what someone said of a row, and not the row's text. */
export function isRemarkName(field: string): boolean {
  return REMARK.test(keyIn(field));
}

export function isBookkeepingName(name: string): boolean {
  return BOOKKEEPING.test(plainName(name));
}

/** Whether a key that stands beside a file's rows describes them. */
export function isAboutName(key: string): boolean {
  return ABOUT_THE_DATASET.test(plainName(key));
}

/** The labels that a text file has from the folders and files around it. */
import { type Dirent, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { group } from 'd3-array';
import { COMPRESSED } from '../../core/compression';

export interface Neighbours {
  /** The name of its folder, where each folder beside that holds the texts of one class. */
  readonly folderClass?: string;
  /** Whether that folder has a file for each example. */
  readonly isOneExample?: boolean;
  /** The file that has a label for each of its lines, if the names are to be believed. */
  readonly labelsFile?: string;
  /** For such a file of labels, the file of texts. */
  readonly textsFile?: string;
}

export function neighboursOf(path: string): Neighbours {
  const [folder, name] = [dirname(resolve(path)), basename(path)];
  const { classes } = listingOf(dirname(folder));
  const { texts, labelsByTexts, textsByLabels } = listingOf(folder);
  const [labelsFile, textsFile] = [labelsByTexts, textsByLabels].map((partners) => partners.get(name));
  return {
    ...(classes().includes(basename(folder)) && { folderClass: basename(folder), isOneExample: texts.length > 1 }),
    ...(labelsFile !== undefined && { labelsFile: join(dirname(path), labelsFile) }),
    ...(textsFile !== undefined && { textsFile: join(dirname(path), textsFile) }),
  };
}

/** The name that pairs a file of labels with this one. */
export function labelsFileFor(path: string): string {
  return path.replace(/(\.te?xt)?(\.gz)?$/i, '.labels$1$2');
}

interface Listing {
  readonly entries: readonly Dirent[];
  readonly texts: readonly string[];
  readonly labelsByTexts: ReadonlyMap<string, string>;
  readonly textsByLabels: ReadonlyMap<string, string>;
  /** Its folders, if each is a class. */
  readonly classes: () => readonly string[];
}

/** Each of a folder's thousands of files asks for the same few, so they are kept until the folder changes. */
const listings = new Map<string, Listing & { readonly changed: number | undefined }>();
const MOST_LISTINGS = 1000;

function listingOf(folder: string): Listing {
  const changed = attempt(() => statSync(folder).mtimeMs);
  const known = listings.get(folder);
  if (known && known.changed === changed) return known;
  const entries =
    attempt(() => readdirSync(folder, { withFileTypes: true }))?.filter(({ name }) => !OF_NO_ACCOUNT.test(name)) ?? [];
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  const pairs = pairsAmong(names);
  let classes: readonly string[] | undefined;
  const listing = {
    changed,
    entries,
    texts: names.filter(isText),
    labelsByTexts: new Map(pairs),
    textsByLabels: new Map(pairs.map(([texts, labels]) => [labels, texts])),
    classes: () => (classes ??= classesAmong(folder, entries)),
  };
  if (listings.size >= MOST_LISTINGS) listings.clear();
  listings.set(folder, listing);
  return listing;
}

/** What cannot be listed gives no labels. A scan of it says why. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

const OF_NO_ACCOUNT = /^(\.|rtd-guard\.|readme|thumbs\.db$|__macosx$)/i;

function isText(name: string): boolean {
  return /\.te?xt$/i.test(name.replace(COMPRESSED, ''));
}

const CLASS_NAME = /^((\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+|\d{1,3})([ ._-]+|$))+$/u;
const NO_CLASS =
  /^(train(ing)?|test(ing)?|dev|val(id(ation)?)?|eval|data|docs?|documents|notes|texts?|raw|src|te?mp|in(put)?|out(put)?|old|new|kept|quarantine|(batch|part|chunk|shard|split|fold(er)?|chapter|delivery|annotator|vendor|week|day)([\W_\d].*)?)$/i;

/** Two or more folders, each with only text files, and none named as a split or a batch is. */
function classesAmong(parent: string, entries: readonly Dirent[]): string[] {
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  const isClass = (name: string): boolean => {
    if (name.length > 40 || NO_CLASS.test(name) || !CLASS_NAME.test(name)) return false;
    const { entries: inside, texts, labelsByTexts } = listingOf(join(parent, name));
    const hasSplits = texts.some((text) => /^(train|test|dev|valid)\./i.test(text));
    return texts.length === inside.length && labelsByTexts.size === 0 && !hasSplits;
  };
  const isFilled = (name: string): boolean => listingOf(join(parent, name)).texts.length > 0;
  return names.every(isClass) && names.filter(isFilled).length > 1 ? names : [];
}

const LABEL_WORD = /^(labels?|targets?|y)$/;
const TEXT_WORD = /^(te?xts?|sentences?|reviews?|data|inputs?|x)$/;

/** Such as "train_text.txt" and "train_labels.txt", or "train.txt" and "train.labels". */
function pairsAmong(names: readonly string[]): (readonly [texts: string, labels: string])[] {
  const wordsOf = (name: string): string[] =>
    name
      .replace(COMPRESSED, '')
      .toLowerCase()
      .split(/[\s._-]+/);
  const stemOf = (name: string): string =>
    wordsOf(name)
      .filter((word) => !LABEL_WORD.test(word) && !TEXT_WORD.test(word))
      .join();
  const labels = names.filter(
    (name) => wordsOf(name).some((word) => LABEL_WORD.test(word)) && (isText(name) || /(^|\.)labels?$/i.test(name)),
  );
  if (labels.length === 0) return [];
  const texts = names.filter((name) => isText(name) && !labels.includes(name));
  const byStem = group(texts, stemOf);
  return labels.flatMap((name) => {
    const [partner, ...rivals] = byStem.get(stemOf(name)) ?? (stemOf(name) === '' ? texts : []);
    return partner === undefined || rivals.length > 0 ? [] : [[partner, name] as const];
  });
}

import { z } from 'zod';
import { Problem } from './failure';
import type { Calibration } from './scoring/calibration';
import { TASKS } from './tasks';

const name = z.string().min(1);
const list = z.union([name.transform((text) => text.split(',')), z.array(name)]);
const oneOrMore = z.union([name.transform((path) => [path]), z.array(name)]);
const mapping = z
  .string()
  .regex(/^[^,=]+=[^,=]+(,[^,=]+=[^,=]+)*$/)
  .transform((text) => Object.fromEntries(text.split(',').map((pair) => pair.split('=') as [string, string])));
const count = z.int().min(1);
const SHARE = 'it must lie between 0 and 1, such as 0.02 for 2%';
const language = z.string().regex(/^([a-z]{2,3}|any)$/, 'a language is a code such as "en"');

export const REPORT_FORMATS = ['text', 'jsonl', 'csv', 'sarif', 'html'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];
/** The options that choose a model. Their values may be paths. */
const modelOptions = {
  victim: name.describe('The classifier to audit against: a hub id, a folder, a URL, python:FILE:FUNCTION or "none".'),
  discriminator: name.describe(
    'The model that points at replaced words: a hub id, a folder, "builtin", "builtin-2" or "auto".',
  ),
  filler: name.describe('The masked language model that proposes words: a hub id, a folder or "auto".'),
  embedder: name.describe(
    'The sentence encoder of an audit and of a stand-in: a hub id, a folder, or "auto", which goes by the language of the rows.',
  ),
  languageModel: name.describe('The GPT-2 of the ppl detector: a hub id or a folder.'),
};

/** The options that say how a victim behind a URL or in Python is asked, and what its answers mean. */
const endpointOptions = {
  python: name.describe('The interpreter that runs a Python classifier. The default is python3, or python on Windows.'),
  protocol: name.describe("What the classifier's server speaks."),
  servedModel: name.describe('The name of the model, on a server that has several.'),
  scores: z
    .enum(['probabilities', 'logits'])
    .describe("What the server's numbers are, where the protocol does not say."),
  labels: list.describe(
    "The classifier's classes, from number 0 up, where it does not give their order. The chat protocol needs them.",
  ),
  multiLabel: z.boolean().describe("The server's classes are independent, so its logits go through a sigmoid."),
  maskToken: name.describe("The mask token of the server's model. It is found out when absent."),
  maxLength: z
    .int()
    .min(16)
    .describe("How many tokens the server's model reads. The default is what it declares, or 512."),
  prompt: name.describe('For the chat protocol: what the model is to decide.'),
  requestTemplate: z.unknown().describe('For the json protocol: the request, with "{{texts}}" or "{{text}}" in it.'),
  scoresPath: name.describe('For the json protocol: where the reply has its scores, such as "results[].scores".'),
  labelsPath: name.describe('For the json protocol: where the reply names the classes of those scores.'),
  apiKeyHeader: name.describe('The header that carries the key. The default is Authorization, with "Bearer".'),
};

/** The options that say how hard a server is pressed. They never change an answer. */
const trafficOptions = {
  batchSize: count.describe('The most texts in one request to a server.'),
  concurrency: count.describe('The most requests to a server at one time.'),
  rateLimit: z.number().positive().describe('The most requests to a server in one second.'),
  queryBudget: count.describe('The most texts sent to a server in one scan, or to any classifier in one attack.'),
  timeout: z
    .number()
    .positive()
    .max(3600)
    .describe('How many seconds a server or a Python classifier may take to answer.'),
  retries: z.int().min(0).describe('How many times a request to a server that is busy or down is repeated.'),
};

/** The options that say how a file is read. rtd-guard.json can set them for one file. */
const readingOptions = {
  task: z.enum(TASKS.map((task) => task.name)).describe('What kind of data the rows hold. Recognised when absent.'),
  field: oneOrMore.describe(
    'The fields that hold text, such as "review.body" or "messages[].content". Guessed when absent.',
  ),
  pairField: name.describe(
    'The field that holds the second text of a pair, which the classifier reads after the first.',
  ),
  roles: list.describe('Whose messages of a chat are checked, such as "user". The default is all of them.'),
  idField: name.describe('The field that holds a row\'s id, or "-" for none. Guessed when absent.'),
  labelField: name.describe('The field that holds a row\'s label, or "-" for none. Guessed when absent.'),
  annotatorField: name.describe('The field that names who gave a label, or "-" for none. Guessed when absent.'),
  goldField: name.describe(
    'Among votes, the field that has the known answer of a gold question, or "-" for none. Guessed when absent.',
  ),
  labelMap: z
    .union([mapping, z.record(z.string(), z.union([name, z.int().transform(String)]))], 'it must be like 1=bad,5=good')
    .describe('Which class of the classifier each label means, such as 1=NEGATIVE,5=POSITIVE, or "-" for no label.'),
  headerRow: z
    .int()
    .min(0)
    .describe('The row of a CSV file or a sheet that names its columns, or 0 if none does. Guessed when absent.'),
  encoding: name.describe(
    'The encoding of text files that are not UTF-8, such as "windows-1251". Guessed when absent.',
  ),
};

export const readingSchema = z.strictObject(readingOptions).partial();

/** As a field's name, it turns off a guess, or a choice that was made for other files. */
export const NO_FIELD = '-';

export type ReadingOptions = z.output<typeof readingSchema>;

/**
 * Each is a flag, a key of rtd-guard.json and an editor setting. The descriptions serve all three. Which detectors and
 * protocols exist is not known here, so input is parsed by `configuration/schema.ts`.
 */
export const optionsSchema = z
  .strictObject({
    ...modelOptions,
    detector: name.describe('The detection method.'),
    fitted: oneOrMore.describe(
      'The folders that "fit" wrote for detectors. A detector takes the first that is its own.',
    ),
    fast: z.boolean().describe('Compute in int8, and clear plain texts sooner. It costs a little recall.'),
    threshold: z
      .number()
      .describe("A text that scores above this is flagged. The default is the calibration's, or the detector's own."),
    trustLabels: z
      .boolean()
      .describe("The rows' labels were not made by the classifier, so the detector may use them."),
    languages: list
      .pipe(z.array(language))
      .describe('The languages that the discriminator knows, such as "en", or "any". The default is what it declares.'),
    allowWords: list.describe('Words that are never suspects, such as jargon and names, in any letter case.'),
    topK: count.describe(
      "How many words are tried, or word pieces by rtd-guard and gradmask. The default is the detector's own.",
    ),
    intervention: z
      .enum(['mask', 'unknown', 'delete', 'fill'])
      .describe(
        'What takes the place of a suspect word. The default is mask, or delete for a classifier with no mask token.',
      ),
    ...readingOptions,
    groupField: name.describe('The field that names who labelled a row, or its source. An audit compares the groups.'),
    tolerance: z
      .number(SHARE)
      .gt(0, SHARE)
      .lt(1, SHARE)
      .describe('The share of faulty rows that a delivery may have, such as 0.02. A spot check decides by it.'),
    device: z.enum(['auto', 'cpu', 'cuda', 'webgpu', 'dml', 'coreml']).describe('Where local models run.'),
    precision: z
      .enum(['auto', 'float32', 'float16', 'int8'])
      .describe(
        'The numbers that local models compute with. On a CPU, "auto" is int8 for the builtin discriminators and the default encoders.',
      ),
    threads: count.describe(
      'How many threads run the models. The default is one for each physical core, less one in the editor.',
    ),
    ...endpointOptions,
    ...trafficOptions,
  })
  .partial();

/** What one source sets: the flags, a configuration file or the editor's settings. */
export type OptionLayer = z.output<typeof optionsSchema> & { readonly calibration?: Calibration };

/** What a choice for a dataset is saved for: its own files, its folder, or all the data that has made no such choice. */
export const REACHES = ['dataset', 'folder', 'all'] as const;
export type Reach = (typeof REACHES)[number];

export interface Saved {
  /** Of the configuration that now holds a choice. */
  readonly path: string;
  /** The data that it is for, in words. */
  readonly covers: string;
}

export const CONFIGURATION_FILE = 'rtd-guard.json';

export const DEFAULT_VICTIM = 'distilbert/distilbert-base-uncased-finetuned-sst-2-english';

/** As the victim, it leaves only the stages that ask none. */
export const NO_VICTIM = 'none';

/** The discriminators that come with the program. */
export const BUILTIN_HEADS = ['builtin', 'builtin-2'] as const;

export function isBuiltinHead(reference: string): boolean {
  return BUILTIN_HEADS.some((name) => name === reference);
}

/** Those that `auto` chooses between, by the language of the rows. */
export const EMBEDDERS = {
  english: 'sentence-transformers/all-MiniLM-L6-v2',
  multilingual: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
} as const;

export const DEFAULTS = {
  victim: DEFAULT_VICTIM,
  discriminator: 'auto',
  filler: 'auto',
  embedder: 'auto',
  languageModel: 'openai-community/gpt2',
  detector: 'rtd-cascade',
  device: 'auto',
  precision: 'auto',
  batchSize: 16,
  concurrency: 4,
  timeout: 60,
  retries: 4,
} as const satisfies OptionLayer;

export interface Options
  extends Omit<OptionLayer, keyof typeof DEFAULTS>, Required<Pick<OptionLayer, keyof typeof DEFAULTS>> {
  /** Whether the user named the victim, even if that is the default one. */
  readonly hasOwnVictim?: true;
  /** Whether the user named the detector, or a calibration did. */
  readonly hasOwnDetector?: true;
  readonly audit?: AuditOptions;
}

/** What an audit changes in the check of each passage. */
export interface AuditOptions {
  /** The ids of the passage rules that apply. */
  readonly rules: readonly string[];
  /** The name of the stand-in that takes the victim's place. */
  readonly standIn?: string;
  /** The dataset's languages that the detector does not know. The other rules decide on a text in one of them. */
  readonly sparedLanguages?: readonly string[];
}

export const MODEL_OPTIONS = z.object(modelOptions).keyof().options;
export const READING_OPTIONS = readingSchema.keyof().options;
export const ENDPOINT_OPTIONS = z.object(endpointOptions).keyof().options;
export const TRAFFIC_OPTIONS = z.object(trafficOptions).keyof().options;

/** A later layer beats an earlier one, and its calibration beats an earlier threshold. A calibration names its own detector. */
export function resolveOptions(...layers: OptionLayer[]): Options {
  const chosen = layers.reduce<OptionLayer>(
    (options, layer) => ({ ...options, ...(layer.calibration && { threshold: undefined }), ...layer }),
    {},
  );
  const detector = chosen.detector ?? chosen.calibration?.detector;
  return {
    ...DEFAULTS,
    ...chosen,
    ...(chosen.victim !== undefined && { hasOwnVictim: true }),
    ...(detector !== undefined && { detector, hasOwnDetector: true }),
  };
}

/** A choice for some data over a wider or an earlier one, without what described the classifier or the scores that it replaces. */
export function overlaid(outer: OptionLayer, inner: OptionLayer): OptionLayer {
  const isOtherDetector = inner.detector !== undefined && inner.detector !== outer.detector;
  const outdated = inner.calibration || isOtherDetector ? ['threshold'] : [];
  return { ...without(forVictimOf(inner, outer), outdated), ...inner };
}

/** The outer layer, without what it says of a classifier that the inner one replaces. */
export function forVictimOf(inner: OptionLayer, outer: OptionLayer): OptionLayer {
  const isReplaced = outer.victim !== undefined && (inner.victim ?? outer.victim) !== outer.victim;
  return isReplaced ? without(outer, [...ENDPOINT_OPTIONS, 'threshold']) : outer;
}

export function without(layer: OptionLayer, keys: readonly string[]): OptionLayer {
  return Object.fromEntries(Object.entries(layer).filter(([key]) => !keys.includes(key)));
}

/** @param spell names an option as its source does, for the message. */
export function parseOptions<T>(schema: z.ZodType<T>, values: unknown, spell: (key: string) => string): T {
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `${issue.keys.map(spell).join(', ')}: there is no such option.`
      : `${spell(issue.path.filter((key) => typeof key === 'string').join('.'))}: ${issue.message}.`,
  );
  throw new Problem(faults.join(' '));
}

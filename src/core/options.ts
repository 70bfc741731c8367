import { z } from 'zod';
import { Problem } from './failure';

const name = z.string().min(1);
const count = z.int().min(1);

/** Each is a flag, a key of rtd-guard.json and an editor setting. The descriptions serve all three. */
export const optionsSchema = z
  .strictObject({
    victim: name.describe('The classifier to audit against: a hub id or a folder.'),
    discriminator: name.describe('The model that points at replaced words: a hub id, a folder or "auto".'),
    filler: name.describe('The masked language model of the "fill" intervention: a hub id, a folder or "auto".'),
    detector: z.enum(['rtd-guard']).describe('The detection method.'),
    threshold: z.number().describe('A passage that scores above this is flagged. The default is 0.09.'),
    topK: count.describe('How many word pieces are masked.'),
    intervention: z.enum(['mask', 'unknown', 'delete', 'fill']).describe('What takes the place of a suspect piece.'),
    field: z
      .union([name.transform((path) => [path]), z.array(name)])
      .describe('The fields that hold text, such as "review.body" or "messages[].content". Guessed when absent.'),
    idField: name.describe("The field that holds a row's id. Guessed when absent."),
    labelField: name.describe("The field that holds a row's label. Guessed when absent."),
    threads: count.describe('How many threads run the models. The default is one for each physical core.'),
  })
  .partial();

/** What one source sets: the flags, a configuration file or the editor's settings. */
export type OptionLayer = z.output<typeof optionsSchema>;

export const DEFAULT_VICTIM = 'distilbert/distilbert-base-uncased-finetuned-sst-2-english';

export const DEFAULTS = {
  victim: DEFAULT_VICTIM,
  discriminator: 'auto',
  filler: 'auto',
  detector: 'rtd-guard',
  topK: 5,
  intervention: 'mask',
} as const satisfies OptionLayer;

export type Options = OptionLayer & Required<Pick<OptionLayer, keyof typeof DEFAULTS>>;

/** The options that choose a model. Their values may be paths, and an untrusted workspace cannot set them. */
export const MODEL_OPTIONS = ['victim', 'discriminator', 'filler'] as const;

/** A later layer beats an earlier one. */
export function resolveOptions(...layers: OptionLayer[]): Options {
  return layers.reduce<Options>((options, layer) => ({ ...options, ...layer }), DEFAULTS);
}

/** @param spell names an option as its source does, for the message. */
export function parseOptions<T>(schema: z.ZodType<T>, values: unknown, spell: (key: string) => string): T {
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys'
      ? `${issue.keys.map(spell).join(', ')}: there is no such option.`
      : `${spell(String(issue.path[0]))}: ${issue.message}.`,
  );
  throw new Problem(faults.join(' '));
}

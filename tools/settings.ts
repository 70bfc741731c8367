/** The editor's settings: one for each option, and a few of its own. */
import { z } from 'zod';
import { settableSchema } from '../src/configuration/schema';
import { declared } from '../src/core/failure';
import { DEFAULTS, ENDPOINT_OPTIONS, READING_OPTIONS, TRAFFIC_OPTIONS } from '../src/core/options';
import { DEFAULT_CACHE_MEGABYTES } from '../src/store/disk-cache';

type Setting = Record<string, unknown>;

const EDITOR_ONLY: Readonly<Record<string, Setting>> = {
  include: {
    type: 'array',
    default: [],
    description:
      'Globs of the files that are checked as they are edited, such as "data/**/*.jsonl". One that starts with "!" excludes. In your user settings, this is your consent to download the models.',
    items: {
      type: 'string',
    },
  },
  sample: {
    type: 'integer',
    default: 200,
    minimum: 1,
    description: 'How many random rows a pilot checks.',
  },
  cacheDir: {
    type: 'string',
    default: '',
    description: 'Where results are cached.',
    scope: 'machine',
  },
  cacheSize: {
    type: 'integer',
    default: DEFAULT_CACHE_MEGABYTES,
    minimum: 1,
    scope: 'machine',
    description: 'The most megabytes that cached results take.',
  },
  noCache: {
    type: 'boolean',
    default: false,
    description:
      'Store no text: neither cached results nor the findings of scans, which then last as long as the window.',
  },
  allowHost: {
    type: 'array',
    items: {
      type: 'string',
    },
    default: [],
    scope: 'machine',
    description: 'The hosts that your text may be sent to, each with a port or for all of its ports.',
  },
  allowPython: {
    type: 'array',
    items: { type: 'string' },
    default: [],
    scope: 'machine',
    description: 'The Python classifiers that may be run, each as its interpreter, its file and its function.',
  },
  sendWhileTyping: {
    type: 'boolean',
    default: false,
    scope: 'machine',
    description: 'Send open documents to an allowed host as they are edited, and not only when you scan them.',
  },
  caFile: {
    type: 'string',
    default: '',
    scope: 'machine',
    description: 'A PEM file of private certificate authorities to trust. Takes effect when the window is reloaded.',
  },
};

const GROUPS: Readonly<Record<string, readonly string[]>> = {
  General: ['include', 'victim', 'threshold', 'fast', 'sample'],
  /** It also takes every option that no group names. */
  Detection: ['detector', 'discriminator', 'trustLabels', 'allowWords'],
  'Fields and Encodings': READING_OPTIONS,
  'Speed and Storage': ['device', 'precision', 'threads', 'cacheDir', 'cacheSize', 'noCache'],
  'Model Server or Python': [...ENDPOINT_OPTIONS, ...TRAFFIC_OPTIONS],
  'Privacy and Network': ['allowHost', 'allowPython', 'sendWhileTyping', 'caFile'],
};

export function settingsByGroup(): { readonly title: string; readonly order: number; readonly properties: object }[] {
  const options = Object.entries(settableSchema.shape).map(
    ([key, schema]) => [key, settingOf(key, schema.unwrap())] as const,
  );
  const settings = new Map([...options, ...Object.entries(EDITOR_ONLY)]);
  const others = [...settings.keys()].filter((key) => !Object.values(GROUPS).flat().includes(key));
  return Object.entries(GROUPS).map(([title, keys], order) => ({
    title,
    order,
    properties: Object.fromEntries(
      [...keys, ...(title === 'Detection' ? others : [])].map((key, place) => [
        `rtdGuard.${key}`,
        { ...declared(settings.get(key)), order: place },
      ]),
    ),
  }));
}

/** A setting cannot be absent, so an empty value stands for that. */
const EMPTY: Readonly<Record<string, unknown>> = { string: '', array: [], object: {}, boolean: false };

function settingOf(key: string, schema: z.ZodType): Setting {
  const { description, anyOf, ...whole } = z.toJSONSchema(schema, { io: 'input' });
  // The first of two forms is the one string that a flag has to be.
  const { type, minimum, exclusiveMinimum, enum: choices } = anyOf?.at(-1) ?? whole;
  const preset = new Map<string, unknown>(Object.entries(DEFAULTS)).get(key);
  const fallback = preset ?? EMPTY[String(type ?? 'string')] ?? null;
  return {
    type: fallback === null ? [type, 'null'] : (type ?? ['string', 'object', 'array']),
    default: fallback,
    description,
    ...{ minimum, exclusiveMinimum },
    enum: choices && (preset === undefined ? ['', ...choices] : choices),
    items: type === 'array' ? { type: 'string' } : undefined,
    additionalProperties: type === 'object' ? { type: ['string', 'integer'] } : undefined,
  };
}

import { z } from 'zod';
import { messageOf, Problem } from '../../../core/failure';
import { BadReply } from '../errors';
import type { Connection, Protocol, Row, Server } from './protocol';
import { parseReply, rowOf } from './replies';

const ALL_TEXTS = '{{texts}}';
const ONE_TEXT = '{{text}}';
const ALL_SECONDS = '{{pairs}}';
const ONE_SECOND = '{{pair}}';

/** Any other server, by a template for the request and paths into the reply. */
export const json: Protocol = {
  title: 'Any other JSON service',
  example: 'https://example.com/classify',
  requires: ['requestTemplate'],
  accepts: ['scoresPath', 'labels', 'scores'],
  connect,
};

function connect({ url, http, options }: Server): Connection {
  const template = templateOf(options.requestTemplate);
  const isBatched = template.includes(`"${ALL_TEXTS}"`);
  if (!isBatched && !template.includes(ONE_TEXT)) {
    throw new Problem(`The "requestTemplate" option must hold "${ALL_TEXTS}" or "${ONE_TEXT}".`);
  }

  return {
    mostTexts: isBatched ? undefined : 1,
    takesPairs: template.includes(isBatched ? `"${ALL_SECONDS}"` : ONE_SECOND),
    async ask(texts, signal, seconds) {
      // The texts go into parsed values, so nothing in them can change the request's shape.
      const body: unknown = JSON.parse(template, (_key, value: unknown) => {
        if (value === ALL_TEXTS) return texts;
        if (value === ALL_SECONDS) return seconds.map((second) => second ?? '');
        if (typeof value !== 'string' || isBatched) return value;
        return value.replace(/\{\{(text|pair)\}\}/g, (name) => (name === ONE_TEXT ? texts : seconds)[0] ?? '');
      });
      const reply = await http.post(url, body, texts.length, signal);
      const scores = valueAt(reply, options.scoresPath ?? '');
      const entries = isBatched ? parseReply(z.array(z.unknown()), scores, 'a list at the scores path') : [scores];
      const rows = entries.map(rowOf);
      return options.labelsPath === undefined ? rows : named(rows, valueAt(reply, options.labelsPath));
    },
  };
}

function templateOf(option: unknown): string {
  if (option === undefined) throw new Problem('The json protocol needs the "requestTemplate" option.');
  try {
    return JSON.stringify(typeof option === 'string' ? JSON.parse(option) : option);
  } catch (error) {
    throw new Problem(`The "requestTemplate" option is not JSON (${messageOf(error)}).`);
  }
}

/** Follows a path such as `results[].scores` or `outputs[0]`, in which `[]` means each item of a list. */
function valueAt(reply: unknown, path: string): unknown {
  const follow = (value: unknown, [step, ...rest]: readonly string[]): unknown => {
    if (step === undefined) return value;
    if (step === '[]' && Array.isArray(value)) return value.map((item) => follow(item, rest));
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) {
      throw new BadReply(`the reply has nothing at "${path}"`);
    }
    return follow((value as Record<string, unknown>)[step], rest);
  };
  return follow(reply, path.match(/\[\]|[^.[\]]+/g) ?? []);
}

/** The names may be given once for all texts, or for each. */
function named(rows: readonly Row[], names: unknown): Row[] {
  const list = z.array(z.string());
  const shared = list.safeParse(names).data;
  const lists = shared
    ? rows.map(() => shared)
    : parseReply(z.array(list).length(rows.length), names, 'lists of names at the labels path');
  const labelsAre = shared && rows.length > 1 ? 'shared' : undefined;
  return rows.map((row, index) => ({ ...row, labels: lists[index], labelsAre }));
}

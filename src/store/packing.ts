/** A result as the bytes that the cache keeps. Every number comes back exactly. */
import { deflateSync, inflateSync } from 'node:zlib';
import { itemAt } from '../core/failure';
import type { Token } from '../core/scoring/models';

/** A result is too short to learn its own words from. The commonest come last. */
const WORDS = Buffer.from(
  '{"base64":"","restoration":{"words":[{"replacement":"","gain":"overall":"reading":"LABEL_0":"NEGATIVE":0.99,"POSITIVE":0.00' +
    '"masking":{"tokens":["","AAAA"],"suspects":["maskedText":" the [MASK] ","after":"before":{"label":"","probabilities":{"' +
    '{"score":-,"window":{"start":0,"end":},"windowCount":1,"grounds":{"words":-,"doubt":-},"reading":{"tokens":[[0,"queries":1}',
);

/** zlib's own sizes are for large inputs, and setting them up would take longer than the work. */
const SIZES = { level: 1, windowBits: 11, memLevel: 4, chunkSize: 2048 };

/** zlib checks its dictionary as it does the content, so neither a damaged result nor one under another key is served. */
function settingsFor(key: Uint8Array): typeof SIZES & { dictionary: Buffer } {
  return { dictionary: Buffer.concat([key, WORDS]), ...SIZES };
}

export function pack(key: Uint8Array, result: object): Buffer {
  const json = JSON.stringify(result, (name, value: unknown) =>
    TOKEN_LISTS.includes(name) && Array.isArray(value) ? columnsOf(value as Token[]) : value,
  );
  return deflateSync(json, settingsFor(key));
}

/** Undefined if it is damaged. */
export function unpack(key: Uint8Array, packed: Uint8Array): object | undefined {
  try {
    const result = JSON.parse(inflateSync(packed, settingsFor(key)).toString()) as Holder;
    for (const holder of [result, result.masking, result.reading]) {
      for (const name of TOKEN_LISTS) if (holder?.[name]) holder[name] = tokensOf(holder[name] as Columns);
    }
    return result;
  } catch {
    return undefined;
  }
}

/** Tokens would be most of a result. They stand under these names, in it or in its `masking` or `reading`. */
const TOKEN_LISTS = ['tokens', 'suspects'];

type Holder = Record<string, unknown> & { readonly masking?: Holder; readonly reading?: Holder };

/** Each token's start, end and word as steps from the last, which repeat; and the log-odds in base64. */
type Columns = readonly [steps: readonly number[], logOdds: string];

function columnsOf(tokens: readonly Token[]): Columns {
  const steps = tokens.flatMap(({ start, end, word }, index) => {
    const last = tokens[index - 1];
    return [start - (last?.end ?? 0), end - start, word - (last?.word ?? 0)];
  });
  const values = tokens.map(({ logOdds }) => logOdds);
  const exact = values.every((value) => Math.fround(value) === value)
    ? new Float32Array(values)
    : new Float64Array(values);
  return [steps, Buffer.from(exact.buffer).toString('base64')];
}

function tokensOf([steps, logOdds]: Columns): Token[] {
  const [bytes, count] = [Buffer.from(logOdds, 'base64'), steps.length / 3];
  const tokens: Token[] = [];
  for (let [index, end, word] = [0, 0, 0]; index < count; index++) {
    const start = end + itemAt(steps, 3 * index);
    end = start + itemAt(steps, 3 * index + 1);
    word += itemAt(steps, 3 * index + 2);
    const value = bytes.length === 4 * count ? bytes.readFloatLE(4 * index) : bytes.readDoubleLE(8 * index);
    tokens.push({ start, end, word, logOdds: value });
  }
  return tokens;
}

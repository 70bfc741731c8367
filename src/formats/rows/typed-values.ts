/** The cells of Parquet and Arrow, which have types, as values. */
import { isUtf8 } from 'node:buffer';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { isFailure } from '../../core/failure';
import type { ReadingOptions } from '../../core/options';
import { parseValue } from '../json/parse-row';
import { plainValue, type Value } from './row';

/** What `datasets` says of some fields: the names of their classes from number 0 up, or that they hold JSON as text. */
export type Features = ReadonlyMap<string, readonly string[] | 'json'>;

export function valuesIn(cell: unknown, path: string, field: string, features: Features): Value[] {
  const valueOf = (type: string, spelling: string): Value[] => [plainValue(path, field, type, spelling)];
  const feature = features.get(field);
  if (typeof cell === 'string') {
    return (feature === 'json' ? valuesOfJson(cell, path, field) : undefined) ?? valueOf('string', cell);
  }
  if (typeof cell === 'boolean') return valueOf('boolean', String(cell));
  if (typeof cell === 'number' || typeof cell === 'bigint') {
    const names = feature === 'json' ? undefined : feature;
    const name = names?.[Number(cell)];
    if (name !== undefined) {
      return [{ ...plainValue(path, field, 'class', name), number: String(cell), classes: names }];
    }
    // `datasets` writes -1 where a row has no label.
    if (names && cell < 0) return [{ ...plainValue(path, field, 'null', String(cell)), classes: names }];
    return valueOf(Number.isNaN(cell) ? 'null' : 'number', String(cell));
  }
  if (typeof cell !== 'object' || cell === null) return valueOf('null', 'null');
  if (cell instanceof Date) return valueOf('date', JSON.stringify(cell).replaceAll('"', ''));
  if (cell instanceof Uint8Array) {
    const bytes = Buffer.from(cell.buffer, cell.byteOffset, cell.length);
    return isUtf8(bytes) ? valueOf('string', bytes.toString()) : valueOf('run of bytes', bytes.toString('hex', 0, 32));
  }
  if (Array.isArray(cell)) {
    return cell.flatMap((item, index) => valuesIn(item, `${path}[${index}]`, `${field}[]`, features));
  }
  return Object.entries(cell).flatMap(([key, value]) => valuesIn(value, `${path}.${key}`, `${field}.${key}`, features));
}

/** What a cell holds as JSON, under the cell's own path and field. Undefined if it is no JSON. */
export function valuesOfJson(json: string, path: string, field: string): Value[] | undefined {
  const parsed = parseValue(json, { line: 1, column: 1 }, '\0');
  if (isFailure(parsed)) return undefined;
  return parsed.map((inner) =>
    plainValue(path + inner.path.slice(1), field + inner.field.slice(1), inner.type, inner.spelling),
  );
}

/** Unlike a column, what lies within a list or a struct may be missing from the first rows and still come. */
export function namesOnlyColumns({ field = [] }: ReadingOptions): boolean {
  return !field.some((name) => /[.[]/.test(name));
}

const featuresSchema = z.record(z.string(), z.unknown());
const metadataSchema = z.object({ info: z.object({ features: featuresSchema }) });
const featureSchema = z.union([
  z.object({ _type: z.literal('ClassLabel'), names: z.array(z.string()) }).transform(({ names }) => names),
  z.object({ _type: z.literal('Json') }).transform(() => 'json' as const),
]);

/** @param metadata what `datasets` writes under the key "huggingface". */
export function featuresIn(metadata = ''): Features {
  return new Map(featuresAmong(metadataSchema.safeParse(parse(metadata)).data?.info.features ?? {}, ''));
}

function featuresAmong(fields: z.output<typeof featuresSchema>, prefix: string): [string, string[] | 'json'][] {
  return Object.entries(fields).flatMap(([key, value]): [string, string[] | 'json'][] => {
    const feature = featureSchema.safeParse(value).data;
    // A list has the type of its items under "feature".
    const field = key === 'feature' && '_type' in fields ? `${prefix.slice(0, -1)}[]` : prefix + key;
    return feature ? [[field, feature]] : featuresAmong(featuresSchema.safeParse(value).data ?? {}, `${field}.`);
  });
}

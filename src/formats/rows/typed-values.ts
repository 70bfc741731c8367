/** The cells of Parquet and Arrow, which have types, as values. */
import { isUtf8 } from 'node:buffer';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { ReadingOptions } from '../../core/options';
import { plainValue, type Value } from './row';

/** By field, the names of the classes from number 0 up. */
export type ClassNames = ReadonlyMap<string, readonly string[]>;

export function valuesIn(cell: unknown, path: string, field: string, classes: ClassNames): Value[] {
  const valueOf = (type: string, spelling: string): Value[] => [plainValue(path, field, type, spelling)];
  if (typeof cell === 'string') return valueOf('string', cell);
  if (typeof cell === 'boolean') return valueOf('boolean', String(cell));
  if (typeof cell === 'number' || typeof cell === 'bigint') {
    const names = classes.get(field);
    const name = names?.[Number(cell)];
    if (name !== undefined) return [{ ...plainValue(path, field, 'class', name), number: String(cell) }];
    // `datasets` writes -1 where a row has no label.
    return valueOf(Number.isNaN(cell) || (names && cell < 0) ? 'null' : 'number', String(cell));
  }
  if (typeof cell !== 'object' || cell === null) return valueOf('null', 'null');
  if (cell instanceof Date) return valueOf('date', JSON.stringify(cell).replaceAll('"', ''));
  if (cell instanceof Uint8Array) {
    const bytes = Buffer.from(cell.buffer, cell.byteOffset, cell.length);
    return isUtf8(bytes) ? valueOf('string', bytes.toString()) : valueOf('run of bytes', bytes.toString('hex', 0, 32));
  }
  if (Array.isArray(cell)) {
    return cell.flatMap((item, index) => valuesIn(item, `${path}[${index}]`, `${field}[]`, classes));
  }
  return Object.entries(cell).flatMap(([key, value]) => valuesIn(value, `${path}.${key}`, `${field}.${key}`, classes));
}

/** Unlike a column, what lies within a list or a struct may be missing from the first rows and still come. */
export function namesOnlyColumns({ field = [] }: ReadingOptions): boolean {
  return !field.some((name) => /[.[]/.test(name));
}

const features = z.record(z.string(), z.unknown());
const metadataSchema = z.object({ info: z.object({ features }) });
const classLabel = z.object({ _type: z.literal('ClassLabel'), names: z.array(z.string()) });

/** @param metadata what `datasets` writes under the key "huggingface". */
export function classNamesIn(metadata = ''): ClassNames {
  return new Map(classesAmong(metadataSchema.safeParse(parse(metadata)).data?.info.features ?? {}, ''));
}

function classesAmong(fields: z.output<typeof features>, prefix: string): [string, string[]][] {
  return Object.entries(fields).flatMap(([key, feature]): [string, string[]][] => {
    const names = classLabel.safeParse(feature).data?.names;
    // A list has the type of its items under "feature".
    const field = key === 'feature' && '_type' in fields ? `${prefix.slice(0, -1)}[]` : prefix + key;
    return names ? [[field, names]] : classesAmong(features.safeParse(feature).data ?? {}, `${field}.`);
  });
}

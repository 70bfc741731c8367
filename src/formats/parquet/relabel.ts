import type { SchemaTree } from 'hyparquet';
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { whole } from '../labels/annotation';
import { isList, Literal, type Written } from '../labels/change';

/** One value, or one null or empty list, with its place in the nesting. */
export interface LeafValue {
  readonly value: unknown;
  readonly definition: number;
  /** 0 starts a row. */
  readonly repetition: number;
}

/** The path of a column as a row has it, which ends where a list begins. Undefined for a member of a list of structs. */
export function pathOf(schemaPath: readonly SchemaTree[]): string | undefined {
  const steps = schemaPath.slice(1);
  const list = steps.findIndex(({ element }) => element.repetition_type === 'REPEATED');
  const namesOf = (some: readonly SchemaTree[]): string => some.map(({ element }) => element.name).join('.');
  if (list < 0 || steps.length === 1) return namesOf(steps);
  return steps.length - list <= 2 ? namesOf(steps.slice(0, list)) : undefined;
}

/** All that one row has in a column. Undefined if the column cannot hold it. */
export function leavesOf(written: Written, schemaPath: SchemaTree[]): LeafValue[] | undefined {
  if (isList(written) !== (getMaxRepetitionLevel(schemaPath) === 1)) return undefined;
  const type = schemaPath.at(-1)?.element.type;
  const definition = getMaxDefinitionLevel(schemaPath);
  return whole((isList(written) ? written : [written]).map((item) => stored(item, type)))?.map((value, index) => ({
    value,
    definition,
    repetition: Math.min(index, 1),
  }));
}

function stored(written: Written, type: string | undefined): unknown {
  if (typeof written === 'string') return type === 'BYTE_ARRAY' ? Buffer.from(written) : undefined;
  if (!(written instanceof Literal)) return undefined;
  if (type === 'BOOLEAN') return /^true$/i.test(written.spelling);
  const number = Number(written.spelling);
  if (type === 'FLOAT' || type === 'DOUBLE') return number;
  if (!Number.isInteger(number)) return undefined;
  return type === 'INT64' ? BigInt(number) : type === 'INT32' ? number : undefined;
}

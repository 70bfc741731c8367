import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import { messageOf, Problem } from '../../core/failure';

/** One of a model's JSON files. */
export async function readJsonFile<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  try {
    return schema.parse(JSON.parse(decode(await readFile(path))));
  } catch (error) {
    const cause =
      error instanceof z.ZodError
        ? error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join('; ')
        : messageOf(error);
    throw new Problem(`${basename(path)} cannot be read (${cause})`);
  }
}

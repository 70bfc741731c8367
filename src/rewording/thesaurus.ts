import { readFile } from 'node:fs/promises';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import { messageOf, Problem } from '../core/failure';

export interface Thesaurus {
  /** The word is in lower case, and is not among the results. */
  synonymsOf(word: string): readonly string[];
}

const neighboursSchema = z.record(z.string(), z.array(z.string().min(1)));

/** Reads a JSON object that lists each word's neighbours, such as the nearest ones among word vectors. */
export async function readNeighbours(file: string): Promise<Thesaurus> {
  let lists;
  try {
    lists = neighboursSchema.parse(JSON.parse(decode(await readFile(file))));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `see ${JSON.stringify(error.issues[0]?.path[0] ?? 'its start')}` : messageOf(error);
    throw new Problem(`Cannot read ${file} as a JSON object like {"film": ["movie", "picture"]}: ${cause}.`);
  }
  const neighbours = new Map(Object.entries(lists).map(([word, list]) => [word.toLowerCase(), list]));
  return { synonymsOf: (word) => neighbours.get(word)?.filter((other) => other.toLowerCase() !== word) ?? [] };
}

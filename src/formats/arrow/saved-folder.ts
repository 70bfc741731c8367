/** The folder that `save_to_disk` of `datasets` writes. */
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';

const STATE = 'state.json';
const stateSchema = z.looseObject({ _data_files: z.array(z.object({ filename: z.string() })) });

/** The names of the files that hold its rows. The other Arrow files there are caches. Undefined for any other folder. */
export async function dataFilesIn(folder: string): Promise<string[] | undefined> {
  const text = await readFile(join(folder, STATE), 'utf8').catch(() => '');
  return stateSchema.safeParse(parse(text)).data?._data_files.map(({ filename }) => filename);
}

/** What an export needs in place of such a file, to be loaded as its source is. Undefined for a file that it does not need. */
export async function descriptionFrom(file: string): Promise<string | undefined> {
  if (![STATE, 'dataset_info.json', 'dataset_dict.json'].includes(basename(file))) return undefined;
  const text = await readFile(file, 'utf8');
  if (basename(file) !== STATE) return text;
  const state = stateSchema.safeParse(parse(text)).data;
  // The library finds cached results by the fingerprint, and would give those of other rows.
  return state && JSON.stringify({ ...state, _fingerprint: randomBytes(8).toString('hex') }, null, 2);
}

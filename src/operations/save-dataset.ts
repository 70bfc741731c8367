import type { Choices } from '../configuration/choices';
import { NO_FIELD, type OptionLayer, type ReadingOptions } from '../core/options';
import { firstTableOf } from '../scan/audit/own-fields';
import type { Context } from './context';
import { type Found, optionsIn } from './dataset';

/**
 * Writes a dataset down for a team: its files, splits, test sets, fields and rules. Gives the path of the configuration.
 * @param chosen the options that were given for it.
 */
export async function saveDataset(
  found: Found,
  chosen: OptionLayer,
  choices: Choices,
  context: Pick<Context, 'optionsFor'>,
): Promise<string> {
  const { dataset, whole } = found;
  const splits = whole.inputs.flatMap(({ file, split }) => (split ? [[file, split] as const] : []));
  // These say how this machine is used, and nothing of the data.
  const shared = Object.entries(chosen).filter(([key]) => !['device', 'threads'].includes(key));
  choices.save(dataset.paths, { ...(await commonFieldsOf(found, context)), ...Object.fromEntries(shared) });
  const isListed = splits.length > 0 && splits.length <= MOST_LISTED;
  return choices.saveDataset({ ...dataset, splits: isListed ? Object.fromEntries(splits) : dataset.splits });
}

/** Where there is a file for each example, the names of their folders go on saying it. */
const MOST_LISTED = 100;

/** What was recognised in all the files alike, so that a later release, or a later delivery, is read in the same way. */
async function commonFieldsOf(found: Found, context: Pick<Context, 'optionsFor'>): Promise<ReadingOptions> {
  let common: ReadingOptions | undefined;
  for (const input of found.whole.inputs) {
    const table = await firstTableOf(input, optionsIn(found, context)(input.file));
    // A tool's export is read by its layout, which no list of fields can replace.
    if (!table || table.isOneOfSeveral || table.fields.layout) return {};
    const { task, text, pair, label = NO_FIELD } = table.fields;
    const own = {
      task: task.name,
      field: [...text],
      ...(pair !== undefined && { pairField: pair }),
      labelField: label,
    };
    if (common && JSON.stringify(own) !== JSON.stringify(common)) return {};
    common = own;
  }
  return common ?? {};
}

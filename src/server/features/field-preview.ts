import { URI } from 'vscode-uri';
import { Problem } from '../../core/failure';
import { excerpt } from '../../core/wording/phrases';
import type { Fields } from '../../formats/fields/choice';
import type { FieldSample } from '../../formats/fields/sample';
import type { FieldPreview } from '../../protocol';
import { discover } from '../../scan/discovery';
import { entriesIn } from '../../scan/input';
import type { Workspace } from '../workspace';

const EXAMPLES = 3;

/** A dataset's fields with their first values, and which of them a scan would take. It opens no model. */
export async function previewFields(uri: string, workspace: Workspace, signal: AbortSignal): Promise<FieldPreview> {
  const [input] = (await discover([URI.parse(uri).fsPath], signal)).inputs;
  const tables: { fields: Fields; sample: FieldSample }[] = [];
  const onFields = (fields: Fields, sample: FieldSample): void => void tables.push({ fields, sample });
  let fault = 'it is a document, and not a dataset';
  for await (const entry of input ? entriesIn(input, workspace.optionsFor(uri), { onFields, isGlimpse: true }) : []) {
    if ('reason' in entry) fault = entry.reason;
    break;
  }
  const table = tables.findLast(({ fields }) => fields.text.length > 0) ?? tables[0];
  if (!table?.sample.size) throw new Problem(`There are no fields to choose from: ${fault}.`);
  const { task, text, pair, id, label, controls } = table.fields;
  const examplesIn = (names: readonly string[]): string[] =>
    names
      .flatMap((name) => table.sample.get(name) ?? [])
      .slice(0, EXAMPLES)
      .map(({ spelling }) => excerpt(spelling, 80));
  const fields = [
    ...Array.from(table.sample.keys(), (name) => ({ name, examples: examplesIn([name]) })),
    ...controls
      .filter(({ name }) => !table.sample.has(name))
      .map(({ name, fields: own }) => ({ name, examples: examplesIn(own) })),
  ];
  return {
    fields,
    recognised: task.title,
    chosen: { task: workspace.optionsFor(uri).task, field: [...text], pairField: pair, idField: id, labelField: label },
  };
}

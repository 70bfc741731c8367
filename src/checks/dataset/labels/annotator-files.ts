/** Some deliveries have a file for each annotator, and no column that names one. */
import { basename, dirname } from 'node:path';
import { group } from 'd3-array';
import { splitNamedBy } from '../../../core/splits';
import type { Corpus } from '../features/corpus';
import type { Example } from '../features/example';
import { labelsDiffer } from '../features/twins';
import { textKeyOf } from './items';

const OF_A_PERSON = /(^|[^a-z])(annotator|rater|label?ler|worker|coder|judge|vote)s?([^a-z]|$)/i;
/** Files of such names that repeat one another are versions of one delivery. */
const OF_A_VERSION =
  /(^|[^a-z])(copy|backup|old|new|final|fixed|clean(ed)?|corrected|kept|quarantine|batch|part|shard|delivery|export|version|v\d|all|merged)([^a-z]|$)|\d{4}|\(\d+\)/i;

/** Gives each row of such a file its annotator, and gives the names of those. */
export function nameAnnotatorsByFile({ rows }: Corpus): string[] {
  const unnamed = rows.filter(({ annotator, origin }) => annotator === undefined && !origin.votes);
  const byFile = group(unnamed, ({ origin: { file, member, table } }) =>
    [file, member, table].filter(Boolean).join('\0'),
  );
  if (byFile.size < 2 || unnamed.length < 2 * byFile.size) return [];
  const files = [...byFile.keys()].map((file) => file.split('\0'));
  const names = namesOf(files);
  const byText = group(unnamed, textKeyOf);

  return [...byFile.values()].flatMap((own, index) => {
    const [name = '', [path = '', inner] = []] = [names[index], files[index]];
    const isOwn = new Set(own);
    const rivalsOf = (row: Example): Example[] =>
      byText.get(textKeyOf(row))?.filter((other) => !isOwn.has(other)) ?? [];
    const shared = own.filter((row) => rivalsOf(row).length > 0);
    const isLabelled = (row: Example): boolean => [row, ...rivalsOf(row)].some(({ label }) => label !== undefined);
    const isSaid = OF_A_PERSON.test(name) || OF_A_PERSON.test(basename(dirname(path)));
    // Loose files that agree in every label are copies. A tool packs those of its users together.
    const isShown =
      2 * shared.length > own.length &&
      !OF_A_VERSION.test(name) &&
      (inner !== undefined || shared.some((row) => rivalsOf(row).some((other) => labelsDiffer(row, other))));
    if (!shared.some(isLabelled) || !(isSaid || isShown) || (!isSaid && splitNamedBy(name))) return [];
    for (const row of own) row.annotator = name;
    return name;
  });
}

/** The last step of each path, or the last that tells them apart, as in `ann/labels.csv` and `bob/labels.csv`. */
function namesOf(files: readonly (readonly string[])[]): string[] {
  const steps = files.map((parts) => parts.flatMap((part) => part.split(/[/\\]/)).reverse());
  const depth = steps[0]?.findIndex((_, at) => steps.some((own) => own[at] !== steps[0]?.[at])) ?? 0;
  return steps.map((own) => own[depth]?.replace(/\.(jsonl?|[ct]sv|txt|xlsx|parquet|arrow)(\.\w+)?$/i, '') ?? '');
}

/** `review` and `export`, which go by the last audit or scan of their files. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { exportNamesOf } from '../../core/export-names';
import { Problem } from '../../core/failure';
import { describeTotals } from '../../core/totals';
import { listed, type Outcomes } from '../../core/wording/phrases';
import { briefPath, isFolder } from '../../disk/paths';
import { passOver } from '../../operations/audit';
import { findDataset, type Found } from '../../operations/dataset';
import { exportDataset, type ExportRequest } from '../../operations/export';
import { recall } from '../../operations/recall';
import { findUnjudged } from '../../operations/review';
import { firstFileIn, STANDARD_INPUT } from '../../operations/scan';
import { describeRules } from '../../reports/audit/outline';
import { collectGarbageSooner } from '../../scan/audit/memory';
import type { Scan } from '../../scan/scan';
import { addAuditFlags, type DatasetFlags } from '../audit-flags';
import { addSharedFlags, inputFormatFlag, optionsInFlags, wholeNumber } from '../flags';
import { interruptionByUser } from '../interruption';
import { warnOf } from '../remarks';
import { dismissLapsed, reviewFindings, spotCheck } from '../review';
import type { Shell } from '../shell';

interface Flags extends DatasetFlags {
  readonly audit?: true;
  readonly scan?: true;
  readonly consensus?: boolean;
  readonly spotCheck?: number;
  readonly dismissLapsed?: true;
}

export function addHandOnCommands(program: Command, shell: Shell): void {
  const add = (name: string): Command =>
    addAuditFlags(addSharedFlags(program.command(name)))
      .option('--audit', 'Go by an audit, whatever ran last. --check, --skip and --against imply it.')
      .addOption(
        new Option('--scan', 'Go by a scan, whatever ran last.').conflicts([
          'audit',
          'check',
          'skip',
          'against',
          'consensus',
        ]),
      )
      .addOption(inputFormatFlag('The format of the files named.'));

  add('review')
    .description('Judge the rows that await a verdict, the worst first. It goes by their last audit or scan.')
    .argument('<paths...>', 'files or folders')
    .option(
      '--spot-check <rows>',
      'Judge so many more rows of a random draw, to sign the delivery off.',
      wholeNumber(1),
    )
    .addOption(
      new Option('--dismiss-lapsed', 'Judge nothing, and end the notices of the verdicts that have lapsed.').conflicts(
        'spotCheck',
      ),
    )
    .action((paths: string[], flags: Flags) => review(paths, flags, shell));

  add('export')
    .description('Split a dataset into the rows to keep and the rest, by its last audit or scan and your verdicts.')
    .argument('<path>', 'a file, or a folder')
    .option('--kept <path>', 'Gets the rows that are clear, judged fine or corrected. For a folder, it is one too.')
    .option(
      '--quarantine <path>',
      'Gets all the others. With neither, NAME.kept, NAME.quarantine and NAME.changes.csv are written beside the data.',
    )
    .option('--keep-unchecked', 'Keep the rows that could not be checked too.')
    .option('--consensus', 'Write one row for each item, with the consensus of its votes as its label.')
    .option('--changes <file>', 'List each corrected or quarantined row there, as CSV.')
    .action((path: string, flags: Flags & Partial<ExportRequest>) => exportPath(path, flags, shell));
}

async function recalled(
  paths: readonly string[],
  given: Flags,
  shell: Shell,
): Promise<{ found: Found; flags: Flags; basis: Outcomes[number] }> {
  const method = (given.audit ?? given.consensus) ? 'audit' : given.scan && 'scan';
  const request = { ...given, paths, method, options: optionsInFlags(given) } as const;
  const { dataset, options, inputFormat, basis } = await recall(request, shell, shell.seeking(given));
  const flags = { ...given, recalled: options };
  if (dataset.method === 'audit') collectGarbageSooner();
  const found = await findDataset(dataset, { inputFormat, only: paths }, shell.seeking(flags));
  return { found, flags, basis: ['going by', basis] };
}

async function review(paths: readonly string[], given: Flags, shell: Shell): Promise<void> {
  if (paths.includes(STANDARD_INPUT)) {
    throw new Problem('Verdicts are kept beside a file, so name one in place of "-".');
  }
  const { found, flags, basis } = await recalled(paths, given, shell);
  const { pass, docket, verdicts } = await shell.run(firstFileIn(found.chosen), flags, async (context) => {
    const pass = await passOver(found, context, { toDraw: given.spotCheck });
    return { pass, docket: await findUnjudged(pass, context), verdicts: context.verdicts };
  });
  warnOf(pass, shell.terminal);
  shell.terminal.table([basis, ...describeRules(pass), ['found', describeTotals(pass.tally.totals)]]);
  if (given.dismissLapsed) return shell.terminal.table(await dismissLapsed(pass, verdicts));
  shell.terminal.table(
    await (given.spotCheck === undefined
      ? reviewFindings(docket, pass, verdicts)
      : spotCheck(given.spotCheck, docket, pass, verdicts)),
  );
}

async function exportPath(path: string, given: Flags & Partial<ExportRequest>, shell: Shell): Promise<void> {
  if (path === STANDARD_INPUT) throw new Problem(`Cannot export ${path}: name one file, or one folder.`);
  const request = { ...given, ...placesFor(path, given) };
  const { found, flags, basis } = await recalled([path], given, shell);
  let pass: Scan | undefined;
  const lines = await shell.run(
    found.chosen.inputs[0]?.file ?? path,
    flags,
    (context) => exportDataset(found, async () => (pass = await passOver(found, context)), request, context),
    interruptionByUser(),
  );
  if (pass) warnOf(pass, shell.terminal);
  shell.terminal.table(lines.toSpliced(2, 0, basis));
}

/** The editor's names, unless there are others. Only a place that was named is written over. */
function placesFor(
  path: string,
  { kept, quarantine, changes }: Partial<ExportRequest>,
): Pick<ExportRequest, 'kept' | 'quarantine' | 'changes'> {
  if (kept !== undefined && quarantine !== undefined) return { kept, quarantine, changes };
  if (kept !== undefined || quarantine !== undefined) {
    throw new Problem('Give both --kept and --quarantine, or neither.');
  }
  const names = exportNamesOf(basename(resolve(path)), isFolder(path));
  const beside = (name: string): string => briefPath(join(dirname(resolve(path)), name));
  const places = {
    kept: beside(names.kept),
    quarantine: beside(names.quarantine),
    changes: changes ?? beside(names.changes),
  };
  const taken = Object.values(places).filter((place) => place !== changes && existsSync(place));
  if (taken.length > 0) {
    throw new Problem(
      `This would replace ${listed(taken)}. Move that away, or name the places with --kept and --quarantine.`,
    );
  }
  return places;
}

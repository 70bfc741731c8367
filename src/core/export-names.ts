import { COMPRESSED } from './compression';

/** What an export writes beside a dataset of this name, unless the user names other places. */
export function exportNamesOf(name: string, isFolder: boolean): Record<'kept' | 'quarantine' | 'changes', string> {
  const nameOf = (side: string): string =>
    isFolder
      ? `${name}.${side}`
      : name
          .replace(COMPRESSED, '.gz')
          .replace(/(\.\w+(\.gz)?)?$/i, `.${side}$&`)
          .replace(/\.xlsm$/i, '.xlsx');
  const stem = isFolder ? name : name.replace(COMPRESSED, '').replace(/\.\w+$/, '');
  return { kept: nameOf('kept'), quarantine: nameOf('quarantine'), changes: `${stem}.changes.csv` };
}

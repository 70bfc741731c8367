/** The parts of one rtd-guard.json that a choice can go into, and the edits that put it there. */
import { ENDPOINT_OPTIONS, type OptionLayer } from '../core/options';
import { isFolder } from '../disk/paths';
import { type Edit, globOf, type Written } from './configuration-file';

/** A glob under `files`, or undefined for all that is under the configuration. */
export type Scope = string | undefined;

export function scopeOf(top: string, path: string): Scope {
  const glob = globOf(top, path);
  if (glob === '') return undefined;
  return isFolder(path) ? `${glob}/**` : glob;
}

export function describeScope(scope: Scope): string {
  if (scope === undefined) return 'all the data that has no other';
  return scope.replace(/^(.*)\/\*\*$/, 'the folder $1').replace(/\\(.)/g, '$1');
}

/** Or is that itself. */
export function liesIn(glob: string, scope: Scope): boolean {
  return scope === undefined || glob === scope || (scope.endsWith('/**') && glob.startsWith(scope.slice(0, -2)));
}

/** A new classifier takes with it all that described the last one's server, and a calibration the threshold that would beat it. */
export function keysReplacedBy(choice: OptionLayer): string[] {
  return [
    ...Object.keys(choice),
    ...(choice.victim === undefined ? [] : ENDPOINT_OPTIONS),
    ...(choice.calibration ? ['threshold'] : []),
  ];
}

/** A later entry wins, so the scope goes behind the wider ones that would beat it, and before the narrower ones. */
export function editsToSet(written: Written, scope: Scope, values: OptionLayer): Edit[] {
  const { files = {} } = written;
  const keys = keysReplacedBy(values);
  const present = (scope === undefined ? written : files[scope]) ?? {};
  const changes = {
    ...Object.fromEntries(keys.filter((key) => key in present).map((key) => [key, undefined])),
    ...values,
  };
  const inPlace = Object.entries(changes).map(([key, value]): Edit => [
    scope === undefined ? [key] : ['files', scope, key],
    value,
  ]);
  if (scope === undefined || keys.length === 0) return inPlace;

  const globs = Object.keys(files);
  const rivals = globs.filter((glob) => glob !== scope && keys.some((key) => key in (files[glob] ?? {})));
  const isLater = (glob: string): boolean => scope in files && globs.indexOf(glob) > globs.indexOf(scope);
  const isBeaten = rivals.some((glob) => isLater(glob) && glob.includes('*') && !liesIn(glob, scope));
  const overtaken = rivals.filter((glob) => liesIn(glob, scope) && (isBeaten || !isLater(glob)));
  return [
    ...(isBeaten ? toTheEnd(scope, { ...present, ...changes }) : inPlace),
    ...overtaken.flatMap((glob) => toTheEnd(glob, files[glob])),
  ];
}

/** Removes some keys from some entries, and an entry that has no others. */
export function editsToClear(
  files: Readonly<Record<string, OptionLayer>>,
  keys: readonly string[],
  isMeant: (glob: string) => boolean,
): Edit[] {
  return Object.entries(files).flatMap(([glob, layer]): Edit[] => {
    const gone = isMeant(glob) ? Object.keys(layer).filter((key) => keys.includes(key)) : [];
    if (gone.length > 0 && gone.length === Object.keys(layer).length) return [[['files', glob], undefined]];
    return gone.map((key) => [['files', glob, key], undefined]);
  });
}

function toTheEnd(glob: string, layer: object | undefined): Edit[] {
  return [
    [['files', glob], undefined],
    [['files', glob], layer],
  ];
}

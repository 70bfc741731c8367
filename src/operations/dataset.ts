/** From a dataset to its files. */
import { basename, relative, resolve } from 'node:path';
import type { Dataset } from '../core/dataset';
import { Problem } from '../core/failure';
import type { Options, ReadingOptions } from '../core/options';
import { isHeldOut, type Split, splitNamedBy } from '../core/splits';
import { folderAround, isWithin, placeOf } from '../disk/paths';
import { ABOUT_THE_FOLDER } from '../formats/recognition';
import { ownFieldsOf } from '../scan/audit/own-fields';
import type { Discovery } from '../scan/discovery';
import type { Input } from '../scan/input';
import { cannotRead } from '../scan/labelled-texts';
import { Sources } from '../scan/sources';
import type { Context } from './context';
import { findInputs, type Reading } from './scan';

/** A dataset as it is on disk now. */
export interface Found {
  readonly dataset: Dataset;
  /** All its own files, which an audit compares with one another. */
  readonly whole: Discovery;
  /** Those whose rows are wanted, which may be only one split. */
  readonly chosen: Discovery;
  readonly testSets: readonly Input[];
  /** By file, where its options name a field that only others have. */
  readonly ownFields: ReadonlyMap<string, ReadingOptions>;
  readonly sources: Sources;
}

export interface Seeking extends Reading {
  /** The paths within the dataset whose rows are wanted. The default is all. */
  readonly only?: readonly string[];
  /** Lets an editor put what it shows in place of a file. */
  readonly asShown?: (discovery: Discovery) => Discovery;
}

export async function findDataset(
  dataset: Dataset,
  { only, asShown = (discovery) => discovery, ...reading }: Seeking,
  context: Pick<Context, 'optionsFor' | 'signal'>,
): Promise<Found> {
  const isAudit = dataset.method === 'audit';
  const met = asShown(await findInputs(dataset.paths, reading, context));
  const against = asShown(await findInputs(isAudit ? (dataset.against ?? []) : [], {}, context));
  if (against.unreadable[0]) throw cannotRead(against.unreadable[0]);
  const sources = new Sources([met, against], context.optionsFor);
  const testSets = withoutNotes(against).inputs;
  const whole = isAudit ? withSplits(withoutNotes(withoutTestSets(met, testSets)), dataset) : met;
  const ownFields = isAudit ? await ownFieldsOf(whole.inputs, testSets, context.optionsFor) : new Map<string, never>();
  return { dataset, whole, chosen: only ? narrowedTo(only, whole) : whole, testSets, ownFields, sources };
}

export function optionsIn(
  { ownFields }: Found,
  { optionsFor }: Pick<Context, 'optionsFor'>,
): (file: string) => Options {
  return (file) => ({ ...optionsFor(file), ...ownFields.get(file) });
}

/** The files that a verdict on a leak must leave alone. */
export function heldOutIn({ whole, testSets }: Found): string[] {
  return [...testSets, ...whole.inputs.filter(({ split }) => isHeldOut(split))].map(({ file }) => file);
}

/** A test set may lie in the folder that is audited. */
function withoutTestSets(discovery: Discovery, against: readonly Input[]): Discovery {
  const stream = [...discovery.inputs, ...against].find((input) => input.stream);
  if (stream) throw new Problem(`Cannot audit ${stream.file}: it is read twice, so it must be a file.`);
  const tests = new Set(against.map(({ file }) => placeOf(file)));
  const others = without(discovery, ({ file }) => tests.has(placeOf(file)), { reason: 'a test set' });
  if (others.inputs.length === 0 && discovery.inputs.length > 0) {
    throw new Problem('A file cannot be audited against itself.');
  }
  return others;
}

/** Beside a dataset's tables, its README holds no examples. */
function withoutNotes(discovery: Discovery): Discovery {
  if (discovery.inputs.every(({ format }) => format.isDocument)) return discovery;
  const isNote = ({ file, format }: Input): boolean =>
    format.isDocument === true && ABOUT_THE_FOLDER.test(basename(file)) && !discovery.paths.includes(file);
  return without(discovery, isNote, { reason: 'a note on its folder', isProse: true });
}

function without(
  discovery: Discovery,
  isSkipped: (input: Input) => boolean,
  why: { reason: string; isProse?: true },
): Discovery {
  const skipped = discovery.inputs.filter(isSkipped).map(({ file }) => ({ file, ...why }));
  return {
    ...discovery,
    inputs: discovery.inputs.filter((input) => !isSkipped(input)),
    skipped: [...discovery.skipped, ...skipped],
  };
}

/** The folders above the dataset say nothing of its splits, and nor does a name that all its files have. */
function withSplits(discovery: Discovery, { splits = {} }: Dataset): Discovery {
  if (discovery.inputs.length < 2) return discovery;
  const top = folderAround(discovery.inputs.map(({ file }) => file));
  const splitOf = (file: string): Split | undefined =>
    Object.entries(splits).findLast(([path]) => isWithin(file, path))?.[1] ?? splitNamedBy(relative(top, file));
  const inputs = discovery.inputs.map((input) => ({ ...input, split: splitOf(input.file) }));
  return new Set(inputs.map(({ split = 'train' }) => split)).size > 1 ? { ...discovery, inputs } : discovery;
}

function narrowedTo(paths: readonly string[], { inputs, unreadable, skipped }: Discovery): Discovery {
  const places = paths.flatMap((path) => [resolve(path), placeOf(path)]);
  const isChosen = ({ file }: { file: string }): boolean =>
    places.some((place) => isWithin(file, place) || isWithin(placeOf(file), place));
  return {
    paths,
    inputs: inputs.filter(isChosen),
    unreadable: unreadable.filter(({ origin }) => isChosen(origin)),
    skipped: skipped.filter(isChosen),
  };
}

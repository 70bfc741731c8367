/** Connecting a classifier. It is tried and described in a copy of the workspace in which it is already saved. */
import { basename, dirname } from 'node:path';
import { URI } from 'vscode-uri';
import { parseChoice } from '../configuration/schema';
import { Problem } from '../core/failure';
import { isRemote, urlOf } from '../core/network/hosts';
import {
  DEFAULT_VICTIM,
  NO_VICTIM,
  type OptionLayer,
  type Options,
  type Reach,
  REACHES,
  type Saved,
} from '../core/options';
import type { Outcomes } from '../core/wording/phrases';
import { formatOfFile } from '../formats';
import { checkModels } from '../operations/check';
import type { Context } from '../operations/context';
import { findInputs } from '../operations/scan';
import type { Connection, ConnectionPlan } from '../protocol';
import { discover } from '../scan/discovery';
import { contextOf } from './commands';
import { dataFileOf } from './paths';
import type { Results } from './results/results';
import type { Services } from './services';
import type { Workspace } from './workspace';

type Parts = Services & { readonly results: Results };

/** The tables that are listed or lie in the workspace, without any file of our own. */
export async function datasetsIn({ workspace, results }: Parts, signal: AbortSignal): Promise<string[]> {
  const optionsFor = (file: string): Options => workspace.optionsFor(URI.file(file).toString());
  const isWanted = (name: string): boolean => formatOfFile(name) !== undefined && !formatOfFile(name)?.isDocument;
  const { inputs } = await discover(workspace.folders, signal, { optionsFor, isWanted });
  const listed = results.logs.flatMap(({ scanned }) => (scanned.fields ? scanned.uri : []));
  const found = inputs.filter(({ file }) => isWanted(file)).map(({ file }) => URI.file(file).toString());
  return [...new Set([...listed, ...found])];
}

export async function testConnection(
  connection: Connection & { readonly isSampled: boolean },
  parts: Parts,
  signal: AbortSignal,
): Promise<Outcomes> {
  const { dataset, isSampled } = connection;
  const choice = parseChoice(connection.choice);
  const tried = asIfSaved(connection, undefined, [], parts);
  // An rtd-guard.json may beat the settings, and the classifier is then for other data.
  const isBeaten = !isChosen(tried.optionsFor(dataset), choice);
  const options = isBeaten ? tried.optionsOver(undefined, choice) : tried.optionsFor(dataset);
  const context: Context = {
    ...contextOf(parts, signal),
    optionsFor: () => options,
    schedule: (work) => parts.scheduler.run('command', signal, work),
  };
  const { inputs } = await findInputs(dataset && isSampled && !isBeaten ? [dataFileOf(dataset)] : [], {}, context);
  return checkModels(inputs[0], context);
}

/** The ways to save it that differ in whom they reach, the usual one first. */
export async function planConnection(
  connection: Connection,
  parts: Parts,
  signal: AbortSignal,
): Promise<ConnectionPlan[]> {
  const { workspace } = parts;
  const [choice, { dataset, isInSettings }] = [parseChoice(connection.choice), connection];
  const all = [...new Set([dataset ?? [], await datasetsIn(parts, signal)].flat())];
  const datasets = all.flatMap((uri) => {
    const options = workspace.soundOptionsFor(uri);
    return options ? { uri, name: workspace.relativeNameOf(uri), classifier: describeClassifier(options) } : [];
  });
  const planFor = (reach: Reach | undefined): ConnectionPlan => {
    const tried = asIfSaved(connection, reach, all, parts);
    return {
      reach,
      datasets: datasets.map((one) => ({ ...one, isCovered: isChosen(tried.optionsFor(one.uri), choice) })),
    };
  };
  if (isInSettings) return [planFor(undefined)];
  const usual = workspace.choices.usualReachOf(pathsOf(connection, parts), choice);
  const plans = [...new Set([usual, ...REACHES])].map(planFor);
  const reached = plans.map((plan) => plan.datasets.map(({ isCovered }) => isCovered).join());
  return plans.filter((_, index) => reached.indexOf(reached[index] ?? '') === index);
}

export async function saveConnection(
  connection: Connection & { readonly reach: Reach },
  parts: Parts,
  signal: AbortSignal,
): Promise<Saved> {
  const others = connection.reach === 'all' ? await datasetsIn(parts, signal) : [];
  return saveIn(parts.workspace, connection, connection.reach, others, parts);
}

function asIfSaved(connection: Connection, reach: Reach | undefined, all: readonly string[], parts: Parts): Workspace {
  if (connection.isInSettings) return parts.workspace.drafted(parseChoice(connection.choice));
  const draft = parts.workspace.drafted();
  saveIn(draft, connection, reach, all, parts);
  return draft;
}

/** A choice for all goes to each dataset without a classifier, also where its own rtd-guard.json hides the one above. */
function saveIn(
  workspace: Workspace,
  connection: Connection,
  reach: Reach | undefined,
  all: readonly string[],
  parts: Parts,
): Saved {
  const choice = parseChoice(connection.choice);
  const saved = workspace.choices.save(pathsOf(connection, parts), choice, reach);
  for (const uri of reach === 'all' ? all : []) {
    const options = workspace.soundOptionsFor(uri);
    if (options && !options.hasOwnVictim) workspace.choices.saveForAll(dirname(dataFileOf(uri)), choice);
  }
  return saved;
}

function pathsOf({ dataset }: Connection, { workspace, results }: Parts): readonly string[] {
  if (dataset === undefined) throw new Problem('No dataset is open, beside which this could be saved.');
  const file = dataFileOf(dataset);
  return (results.of(dataset)?.scanned.audit?.dataset ?? workspace.configurations.datasetWith([file]))?.paths ?? [file];
}

function isChosen({ victim, hasOwnVictim }: Options, choice: OptionLayer): boolean {
  return hasOwnVictim === true && victim === choice.victim;
}

function describeClassifier({ victim }: Options): string {
  if (isRemote(victim)) return `the server at ${urlOf(victim).host}`;
  if (victim === DEFAULT_VICTIM) return 'the demonstration';
  return victim === NO_VICTIM ? 'no classifier' : basename(victim);
}

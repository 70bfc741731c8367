/** Which dataset a command means, and by which rules, where its flags do not say it all. */
import type { Configurations } from '../configuration/configurations';
import { withFoldersFrom } from '../configuration/folders';
import { type AuditPlan, type Dataset, withPaths, withPlan } from '../core/dataset';
import { isRemote, urlOf } from '../core/network/hosts';
import { type OptionLayer, overlaid } from '../core/options';
import { areWithin, briefPath } from '../disk/paths';
import { entryOf, type LastRun, type LastRuns, type Run } from '../store/last-runs';
import type { Context } from './context';
import type { Found } from './dataset';
import { findInputs, firstFileIn, type Reading } from './scan';

/** What a user has said this time. */
export interface Request extends AuditPlan, Reading {
  readonly paths: readonly string[];
  readonly method?: Dataset['method'];
  readonly options: OptionLayer;
}

export interface Recalled extends Run {
  /** Where that came from, as a phrase. */
  readonly basis: string;
}

type Saved = Pick<Configurations, 'datasetWith'>;

/** The dataset that a team has saved, if these paths are of one, under what the plan changes in it. */
export function datasetToAudit(paths: readonly string[], plan: AuditPlan, configurations: Saved): Dataset {
  const found = configurations.datasetWith(paths);
  const saved = found && withPaths(found, briefPath);
  const isTestSet = saved?.against?.some((against) => areWithin(paths, [against])) ?? false;
  if (!saved || isTestSet) return { method: 'audit', paths, ...withPlan(undefined, plan) };
  const isWhole = areWithin(saved.paths, paths);
  return { method: 'audit', paths: isWhole ? paths : saved.paths, ...withPlan(saved, plan) };
}

/** What `review` and `export` go by: the request, over the last audit or scan of its files, over the saved dataset. */
export async function recall(
  request: Request,
  { configurations, lastRuns }: { readonly configurations: Saved; readonly lastRuns: LastRuns },
  context: Pick<Context, 'optionsFor' | 'signal'>,
): Promise<Recalled> {
  const { paths } = request;
  // A file whose name does not say its format is found too, since the last run may have named that.
  const met = await findInputs(paths, { ...request, isLenient: true }, context);
  const files = [...met.inputs, ...met.unreadable.map(({ origin }) => origin)].map(({ file }) => file);
  const runs = lastRuns.of([...files, ...paths]);
  const last = runs.find(({ dataset }) => dataset.method === 'audit') ?? runs[0];
  const { hasOwnVictim, hasOwnDetector } = context.optionsFor(
    files[0] ?? firstFileIn(await findInputs(paths, request, context)),
  );

  const asked = (request.against ?? request.check ?? request.skip) ? 'audit' : request.method;
  const isSaved = configurations.datasetWith(paths) !== undefined;
  const method = asked ?? last?.dataset.method ?? (!isSaved && (hasOwnVictim ?? hasOwnDetector) ? 'scan' : 'audit');
  const rest = {
    options: overlaid(last?.options ?? {}, request.options),
    inputFormat: request.inputFormat ?? last?.inputFormat,
  };
  const basis = describeBasis(method, last, { isAsked: asked !== undefined, isSaved });
  if (method === 'scan') return { dataset: { method, paths }, ...rest, basis };

  const against = [...new Set(runs.flatMap(({ dataset }) => dataset.against ?? []))].map(briefPath);
  const earlier = { ...last?.dataset, against: against.length > 0 ? against : last?.dataset.against };
  const isPartOfLast = last?.dataset.method === 'audit' && files.every((file) => last.files.has(entryOf(file)));
  const isWider = isPartOfLast && last.files.size > files.length;
  const whole = isWider ? last.dataset.paths.map(briefPath) : paths;
  return { dataset: datasetToAudit(whole, withPlan(earlier, request), configurations), ...rest, basis };
}

/** @param asked only what the user said, so that a later change to the saved dataset still counts. */
export function remember(
  { whole, dataset }: Found,
  asked: Omit<Request, 'paths' | 'method'>,
  lastRuns: LastRuns,
): void {
  const { against, check, skip, inputFormat } = asked;
  const options = withFoldersFrom('.', asked.options);
  // A URL's query may hold a key.
  if (options.victim !== undefined && isRemote(options.victim)) {
    const { origin, pathname, search } = urlOf(options.victim);
    if (search !== '') options.victim = origin + pathname;
  }
  if (whole.inputs.some(({ stream }) => stream)) return;
  lastRuns.remember(
    { dataset: { method: dataset.method, paths: dataset.paths, against, check, skip }, options, inputFormat },
    whole.inputs.map(({ file }) => file),
  );
}

function describeBasis(
  method: Dataset['method'],
  last: LastRun | undefined,
  { isAsked, isSaved }: Record<'isAsked' | 'isSaved', boolean>,
): string {
  const fresh = method === 'audit' ? 'an audit' : 'a scan';
  if (last) {
    const when = new Date(last.at).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
    const earlier = `the last ${last.dataset.method} of this data (${when})`;
    return isAsked ? `${fresh}, as the flags say, and otherwise as in ${earlier}` : earlier;
  }
  if (isSaved && method === 'audit') return 'an audit of the dataset that is saved in rtd-guard.json';
  if (isAsked) return `${fresh}, as the flags say`;
  return method === 'scan'
    ? 'a scan, since a classifier or a detector is named'
    : 'an audit, since this data has had none';
}

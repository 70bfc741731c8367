import { median } from 'd3-array';
import { isFailure, itemAt, Problem } from '../../core/failure';
import { distanceBetween } from '../../core/scoring/prediction';
import type { Checker } from '../../scan/engine/checker';
import { evidenceIn, queryIn } from './evidence';
import type { CheckedRecord, SummaryRecord } from './report-reader';

/** How far scores and log-probabilities stray between machines, in the median. */
const TOLERANCE = { float: 0.02, int8: 0.15 };

const HUB_MODEL = /@[0-9a-f]{40}$/;

const ROLES = [
  ['victim', 'the classifier'],
  ['discriminator', 'the discriminator'],
  ['languageModel', 'the language model'],
] as const;

/** Throws unless a scan here would give the report's results. */
export async function checkSameModels(
  report: string,
  summary: SummaryRecord,
  sample: readonly CheckedRecord[],
  checker: Checker,
  signal: AbortSignal,
): Promise<void> {
  const refusal = (what: string, there: string | null | undefined, here: string | undefined): Problem =>
    new Problem(
      `Nothing was imported. ${report} was made with ${what} "${there ?? 'none'}", and not "${here ?? 'none'}". Import with the options of that scan.`,
    );
  const { detector, settings, models } = checker;
  const { precision: ours, othersPrecision: precision = ours } = models.placement ?? {};
  const reported = summary.victimPrecision ?? summary.precision;
  if (summary.detector !== detector.name) throw refusal('the detector', summary.detector, detector.name);
  if ((summary.settings ?? '') !== settings) throw refusal('the settings', summary.settings, settings);
  // Our own models may have run on a GPU there, and in int8 here. Their results count as the same.
  if ((reported === 'int8') !== (precision === 'int8')) throw refusal('the precision', reported, precision);
  const tolerance = TOLERANCE[[summary.precision, ours].includes('int8') ? 'int8' : 'float'];

  for (const [role, title] of ROLES) {
    const [there, here] = [summary[role] ?? undefined, models[role]?.name];
    if (there === here) continue;
    // A folder or a server has another name on each machine, so it is known by its answers.
    const mayBeRenamed = there !== undefined && here !== undefined && !(HUB_MODEL.test(there) && HUB_MODEL.test(here));
    if (mayBeRenamed && (await gapOn(sample, checker, signal)) <= tolerance) return;
    throw refusal(title, there, here);
  }
}

async function gapOn(sample: readonly CheckedRecord[], checker: Checker, signal: AbortSignal): Promise<number> {
  const gaps = (await checker.examineAfresh(sample.map(queryIn), signal)).map((ours, index) => {
    if (isFailure(ours)) return Infinity;
    const { score, before } = evidenceIn(itemAt(sample, index), Object.keys(ours.before?.probabilities ?? {}));
    const inAnswers = before && ours.before ? distanceBetween(before, ours.before) : 0;
    return Math.max(inAnswers, Math.abs(score - ours.score) / Math.max(1, Math.abs(score)));
  });
  return median(gaps) ?? Infinity;
}

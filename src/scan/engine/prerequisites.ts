/** What a detector needs beyond its models. Each lack is an error before any text is examined. */
import { DETECTORS, kindOfDetector } from '../../checks/detectors';
import { isFailure, Problem, using } from '../../core/failure';
import { NO_VICTIM, type Options } from '../../core/options';
import { isOutside } from '../../core/python/reference';
import type { DetectorFit } from '../../core/scoring/detector';
import { PLAIN_SENTENCES, type Victim } from '../../core/scoring/models';
import { distanceOver, type Prediction } from '../../core/scoring/prediction';
import { isRecordOf, recordOf, type VictimRecord } from '../../core/scoring/victim-record';
import { listed } from '../../core/wording/phrases';
import { type FittedManifest, readFitted, readFittedManifest } from '../../models/fitted/detector';

/** Devices and precisions differ by less, and any further training changes more. */
const SAME_ANSWERS = 0.02;

/** What can be told before any model is opened. */
export function checkVictimChoice({ detector, victim }: Options): void {
  const kind = kindOfDetector(detector);
  if (isOutside(victim)) checkInternals(detector, undefined);
  if (victim !== NO_VICTIM || kind.victim === undefined || kind.runsWithoutVictim) return;
  const others = Object.entries(DETECTORS).flatMap(([name, other]) =>
    !other.victim || other.runsWithoutVictim ? name : [],
  );
  throw new Problem(
    `This needs a classifier, but the "victim" option is "${NO_VICTIM}". Name one. The detectors that need none are ${listed(others)}.`,
  );
}

/** @param victim undefined for a server or a Python function, which need not be asked. */
export function checkInternals(detector: string, victim: Victim | undefined): void {
  const needed = kindOfDetector(detector).victim;
  if (needed === undefined || needed === 'answers' || victim?.internals) return;
  const kind = victim
    ? victim.isStandIn
      ? 'a stand-in'
      : 'an ONNX export or other black box'
    : 'a server or a Python function';
  const others = Object.entries(DETECTORS).flatMap(([name, other]) => (other.victim === 'answers' ? name : []));
  throw new Problem(
    `The detector ${detector} needs the classifier's ${needed}, which ${kind} does not give. Name its checkpoint, or choose among ${listed(others)}.`,
  );
}

/** Some checkpoints have an operation that we cannot differentiate. */
export async function checkGradients(detector: string, victim: Victim, signal: AbortSignal): Promise<void> {
  try {
    await victim.internals?.saliencies(PLAIN_SENTENCES.slice(0, 1), signal);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(`The detector ${detector} needs the classifier's gradients, so choose another. ${error.message}`);
  }
}

/** Finds the detector's own among the `fitted` folders. The function that it gives checks the victim, once that is open. */
export async function findFitted({
  detector,
  fitted = [],
}: Options): Promise<(victim: Victim, signal: AbortSignal) => Promise<DetectorFit>> {
  const others: string[] = [];
  for (const folder of fitted) {
    const manifest = await using(`the fitted detector ${folder}`, () => readFittedManifest(folder));
    if (manifest.detector === detector) {
      const contents = await using(`the fitted detector ${folder}`, () => readFitted(folder, manifest));
      return async (victim, signal) => {
        if (await isFittedOn(victim, manifest, signal)) return contents;
        throw new Problem(
          `${folder} was fitted on the classifier ${manifest.victim ?? ''}, and not on ${victim.name}. Fit it again.`,
        );
      };
    }
    others.push(` ${folder} is for ${manifest.detector}.`);
  }
  throw new Problem(
    `The detector ${detector} has to be fitted.${others.join('')} Fit it with "rtd-guard fit ${detector}", and name the folder that this writes in the "fitted" option.`,
  );
}

/** A folder's name changes when it is copied, so a local victim too is remembered by its answers. */
export async function lastingRecordOf(victim: Victim, signal: AbortSignal): Promise<VictimRecord> {
  const record = recordOf(victim);
  return { ...record, victimAnswers: record.victimAnswers ?? (await plainAnswersOf(victim, signal)) };
}

async function isFittedOn(victim: Victim, manifest: FittedManifest, signal: AbortSignal): Promise<boolean> {
  if (isRecordOf(victim, manifest)) return true;
  const { victimAnswers = [] } = manifest;
  return victimAnswers.length > 0 && distanceOver(victimAnswers, await plainAnswersOf(victim, signal)) < SAME_ANSWERS;
}

async function plainAnswersOf(victim: Victim, signal: AbortSignal): Promise<Prediction[]> {
  return (await victim.predict(PLAIN_SENTENCES, signal)).flatMap((answer) => (isFailure(answer) ? [] : answer));
}

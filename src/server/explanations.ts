/** What the panel asks for. A person is waiting, so these go ahead of all other work. */
import { type Attempt, itemAt, mapSuccess } from '../core/failure';
import type { Assessment } from '../core/finding';
import { DEFAULT_VICTIM, type Options } from '../core/options';
import type { Explanation, ProbeRequest, Subject } from '../protocol';
import type { Checker } from '../scan/checker';
import type { Services } from './services';

export async function explain(
  subject: Subject,
  { engine, workspace, turns }: Services,
  signal: AbortSignal,
): Promise<Attempt<Explanation>> {
  const options = workspace.optionsFor(subject.uri);
  const checker = await availableChecker(engine, options, signal);
  const { victim, discriminator } = checker.models;
  const results = await turns.take('command', signal, () => checker.examine([subject], signal));
  return mapSuccess(checker.judgeFor(options).assess(subject, itemAt(results, 0).result), (assessment) => ({
    assessment,
    scale: checker.detector.scale,
    victim: victim?.name,
    discriminator: discriminator?.name,
    isDemonstration: victim !== undefined && options.victim === DEFAULT_VICTIM,
    isStandIn: victim?.isStandIn ?? false,
  }));
}

export async function probe(
  { subject, evidence, suspects }: ProbeRequest,
  { engine, workspace, turns }: Services,
  signal: AbortSignal,
): Promise<Attempt<Assessment>> {
  const options = workspace.optionsFor(subject.uri);
  const checker = await availableChecker(engine, options, signal);
  const probed = await turns.take('command', signal, async () =>
    checker.detector.probe?.(subject, evidence, suspects, signal),
  );
  if (!probed) return { reason: 'the detector has been changed to one that masks nothing' };
  return mapSuccess(probed, (changed) => checker.judgeFor(options).assess(subject, changed));
}

/** A victim that has given up stays so for the scan that was using it. A person's click is worth a new connection. */
async function availableChecker(engine: Services['engine'], options: Options, signal: AbortSignal): Promise<Checker> {
  const checker = await engine.checkerFor(options, signal);
  await checker.models.victim?.ensureAvailable(signal).catch(() => engine.refresh());
  return engine.checkerFor(options, signal);
}

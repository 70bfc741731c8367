/** What the panel asks for. A person is waiting, so these go ahead of all other work. */
import type { Evidence, Probe } from '../core/detector';
import { type Attempt, itemAt, mapSuccess } from '../core/failure';
import { DEFAULT_VICTIM, type Options } from '../core/options';
import type { Span } from '../core/span';
import type { Explanation, Subject } from '../protocol';
import type { Checker } from '../scan/checker';
import type { Services } from './services';

export async function explain(
  { uri, text }: Subject,
  { engine, workspace, turns }: Services,
  signal: AbortSignal,
): Promise<Attempt<Explanation>> {
  const options = workspace.optionsFor(uri);
  const checker = await availableChecker(engine, options, signal);
  const results = await turns.take('command', signal, () => checker.examine([text], signal));
  return mapSuccess(itemAt(results, 0).evidence, (evidence) => ({
    evidence,
    threshold: checker.ruleFor(options).threshold,
    victim: checker.victim.name,
    discriminator: checker.discriminator.name,
    isDemonstration: options.victim === DEFAULT_VICTIM,
  }));
}

export async function probe(
  { subject, evidence, spans }: { subject: Subject; evidence: Evidence; spans: readonly Span[] },
  { engine, workspace, turns }: Services,
  signal: AbortSignal,
): Promise<Attempt<Probe>> {
  const { detector } = await availableChecker(engine, workspace.optionsFor(subject.uri), signal);
  return turns.take('command', signal, () => detector.probe(subject.text, evidence, spans, signal));
}

/** A victim that has given up stays so for the scan that was using it. A person's click is worth a new connection. */
async function availableChecker(engine: Services['engine'], options: Options, signal: AbortSignal): Promise<Checker> {
  const checker = await engine.checkerFor(options, signal);
  await checker.victim.ensureAvailable(signal).catch(() => engine.refresh());
  return engine.checkerFor(options, signal);
}

/** What the panel asks for. A person is waiting, so these go ahead of all other work. */
import { type Attempt, isFailure, itemAt, mapSuccess, stopAmong } from '../../core/failure';
import type { Assessment } from '../../core/finding';
import type { Options } from '../../core/options';
import { keyOf, type Query } from '../../core/query';
import type { Evidence } from '../../core/scoring/detector';
import type { ExplainRequest, Explanation, ParamsOf, ProbeRequest } from '../../protocol';
import { likelyOriginals } from '../../rewording/originals';
import { type Checker, VictimStopped } from '../../scan/engine/checker';
import type { Judge } from '../../scan/engine/judge';
import type { Services } from '../services';

export async function explain(
  { panelText, threshold }: ExplainRequest,
  { engine, optionsOf, patternsAt, scheduler }: Services,
  signal: AbortSignal,
): Promise<Attempt<Explanation>> {
  const options = optionsOf(panelText.uri);
  return withChecker(engine, options, signal, async (checker) => {
    const { victim, discriminator } = checker.models;
    const known =
      checker.recall([panelText]).get(keyOf(panelText)) ??
      itemAt(await scheduler.run('command', signal, () => checker.examine([panelText], signal)), 0).result;
    const evidence =
      isFailure(known) || !(known.isImported ?? (known.reading && known.before))
        ? known
        : await scheduler.run('command', signal, () => inFull(panelText, known, checker, signal));
    const patterns = patternsAt(panelText.uri);
    const found = panelText.anchor && typeof patterns === 'function' ? patterns(panelText.anchor) : [];
    return mapSuccess(
      judgeAt(threshold, checker, options).assess(panelText, evidence, isFailure(found) ? [] : found),
      (assessment) => ({
        assessment,
        scale: checker.detector.scale,
        clusters: checker.detector.clusters,
        victim: victim?.name,
        discriminator: discriminator?.name,
        isDemonstration: checker.isDemonstration,
        isStandIn: victim?.isStandIn ?? false,
      }),
    );
  });
}

/** A person who looks at a passage is shown every word and what masks do, also where its score has no use for them. */
async function inFull(
  query: Query,
  known: Evidence,
  checker: Checker,
  signal: AbortSignal,
): Promise<Attempt<Evidence>> {
  const evidence = known.isImported ? itemAt(await checker.examineAfresh([query], signal), 0) : known;
  if (isFailure(evidence) || !evidence.reading) return evidence;
  const masked = await checker.detector.probe?.(query, evidence, evidence.reading.suspects, signal);
  return mapSuccess(masked ?? evidence, ({ masking }) => ({ ...evidence, masking }));
}

export async function probe(
  { panelText, threshold, evidence, suspects }: ProbeRequest,
  { engine, optionsOf, scheduler }: Services,
  signal: AbortSignal,
): Promise<Attempt<Assessment>> {
  const options = optionsOf(panelText.uri);
  return withChecker(engine, options, signal, async (checker) => {
    const probed = await scheduler.run('command', signal, async () =>
      checker.detector.probe?.(panelText, evidence, suspects, signal),
    );
    if (!probed) return { reason: 'the detector has been changed to one that masks nothing' };
    return mapSuccess(probed, (changed) => judgeAt(threshold, checker, options).assess(panelText, changed));
  });
}

export async function originals(
  { panelText, words }: ParamsOf<'originals'>,
  { engine, optionsOf, scheduler }: Services,
  signal: AbortSignal,
): Promise<string[][]> {
  const [suggester, wordNet] = await Promise.all([
    engine.suggesterAtHand(optionsOf(panelText.uri)),
    engine.openWordNet(),
  ]);
  return suggester
    ? scheduler.run('command', signal, () => likelyOriginals(panelText.text, words, { suggester, wordNet }, signal))
    : [];
}

function judgeAt(threshold: number | undefined, checker: Checker, options: Options): Judge {
  return checker.judgeFor(threshold === undefined ? options : { ...options, threshold });
}

/** A victim that has stopped stays so for the scan that was using it. A person's click is worth a new connection. */
async function withChecker<T extends object>(
  engine: Services['engine'],
  options: Options,
  signal: AbortSignal,
  work: (checker: Checker) => Promise<Attempt<T>>,
): Promise<Attempt<T>> {
  try {
    const result = await work(await engine.checkerFor(options, signal));
    if (stopAmong([result]) === undefined) return result;
  } catch (error) {
    if (!(error instanceof VictimStopped)) throw error;
  }
  engine.refresh();
  return work(await engine.checkerFor(options, signal));
}

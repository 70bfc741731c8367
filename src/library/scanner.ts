import { z } from 'zod';
import { andThen, type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import type { Assessment } from '../core/finding';
import { resolveOptions } from '../core/options';
import type { Query } from '../core/query';
import { type Evidence, readingIn } from '../core/scoring/detector';
import { sigmoid } from '../core/scoring/prediction';
import type { Span } from '../core/span';
import { reasonFor } from '../core/wording/reasons';
import { Checker } from '../scan/engine/checker';
import { Engine, type Gate } from '../scan/engine/engine';
import { inBatches } from '../scan/pace';
import { NO_CACHE, type Recalled } from '../store/result-cache';
import { adaptDetector, adaptVictim } from './adapters';
import { optionsIn, WARNINGS } from './calls';
import type { Finding, ScanOptions, Victim } from './types';

/** One engine for all of a program's calls. */
export class Scanner {
  private readonly engine: Engine;
  /** So that a caller's victim is known again, and what was opened for it is too. */
  private readonly victims = new WeakMap<Victim, ReturnType<typeof adaptVictim>>();

  constructor(installation: string) {
    // A URL or a function that the program names is its own consent.
    const gate: Gate = () => Promise.resolve({ key: undefined });
    this.engine = new Engine({ installation, cache: NO_CACHE, observer: WARNINGS, env: process.env, gate });
  }

  async scan(
    texts: readonly string[],
    { signal = new AbortController().signal, victim, detector, ...rest }: ScanOptions,
  ): Promise<Finding[]> {
    if (!z.array(z.string()).safeParse(texts).success) throw new Problem('The texts must be a list of strings.');
    const options = resolveOptions(optionsIn({ victim, detector, ...rest }));
    const checker =
      typeof detector === 'object'
        ? new Checker(adaptDetector(detector), {}, NO_CACHE, WARNINGS)
        : await this.engine.checkerFor(options, signal, typeof victim === 'object' ? this.adapted(victim) : undefined);

    const judge = checker.judgeFor(options);
    const rows = texts.map((text): Attempt<Query> => (text.trim() === '' ? { reason: 'the text is empty' } : { text }));
    return (
      await andThen(rows, async (queries) =>
        (await this.examine(checker, queries, signal)).map(({ result }, index) =>
          judge.assess(itemAt(queries, index), result),
        ),
      )
    ).map((attempt, index) => findingOf(itemAt(texts, index), attempt));
  }

  close(): void {
    this.engine.close();
  }

  /** A server that has given up fails this call, and gets a new connection for the next. */
  private async examine(
    checker: Checker,
    queries: readonly Query[],
    signal: AbortSignal,
  ): Promise<Recalled<Evidence>[]> {
    try {
      const results = [];
      const work = (batch: readonly Query[]): Promise<Recalled<Evidence>[]> => checker.examine(batch, signal);
      for await (const [, result] of inBatches(queries, work, { signal, onProgress: () => undefined })) {
        results.push(result);
      }
      return results;
    } catch (error) {
      if (error instanceof Problem) this.engine.refresh();
      throw error;
    }
  }

  private adapted(own: Victim): ReturnType<typeof adaptVictim> {
    const victim = this.victims.get(own) ?? adaptVictim(own);
    this.victims.set(own, victim);
    return victim;
  }
}

function findingOf(text: string, assessment: Attempt<Assessment>): Finding {
  if (isFailure(assessment)) return { status: 'unchecked', reason: assessment.reason };
  const { status, score, threshold, evidence, signals } = assessment;
  const { grounds, shortcut, before, overall, masking, alteration, restoration, refilling } = evidence;
  const placed = ({ start, end }: Span): Span & { text: string } => ({ text: text.slice(start, end), start, end });
  return {
    status,
    signals: signals.map(({ rule, message, spans }) => ({
      rule: rule.id,
      severity: rule.severity,
      message,
      spans: spans.map(placed),
    })),
    reason: status === 'flagged' ? reasonFor(assessment) : undefined,
    ...{ score, threshold, grounds, shortcut, before, overall },
    after: (masking ?? alteration)?.after,
    maskedText: masking?.maskedText ?? alteration?.text,
    restored: restoration?.words.map((word) => ({ ...placed(word), original: word.replacement })),
    afterRestoring: restoration?.after,
    refilled: refilling?.words.map((word) => ({ ...placed(word), replacement: word.replacement })),
    afterRefilling: refilling?.after,
    tokens:
      readingIn(evidence)?.suspects.map((token) => ({ ...placed(token), replaced: sigmoid(token.logOdds) })) ??
      alteration?.words.map(placed) ??
      [],
  };
}

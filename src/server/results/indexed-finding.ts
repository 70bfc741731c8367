/** The finding on one part, as far as memory knows it, and what it comes to under a threshold. */
import type { Anchor, Review } from '../../core/review';
import { isOrdinaryScore } from '../../core/scoring/yardstick';
import type { Rule } from '../../core/signal';
import type { Kind } from './finding-index';
import type { ScanLog } from './scan-log';
import type { EitherSide } from './stored-finding';

/** A view of the log's index, which is made when it is needed. */
export class IndexedFinding {
  readonly kind: Kind;
  readonly score: number;

  constructor(
    readonly log: ScanLog,
    readonly position: number,
  ) {
    this.kind = log.index.kindAt(position);
    this.score = log.index.scores.at(position);
  }

  get urgency(): number {
    return this.log.index.urgencies.get(this.position) ?? 0;
  }

  /** Of its example. Empty if it has no text. */
  get key(): string {
    return this.log.index.keys.at(this.position);
  }

  /** Undefined if it is all of its example. */
  get partKey(): string | undefined {
    return this.log.index.partKeys.at(this.position) || undefined;
  }

  get anchor(): Anchor {
    const [{ key, partKey, position }, { index }] = [this, this.log];
    const { label, labelNumber, field, split, isShared, mentions } = this.kind;
    return {
      key,
      partKey,
      isShared,
      label,
      labelNumber,
      mentions,
      split,
      field,
      row: index.rowAt(position),
      id: index.idAt(position),
    };
  }

  get review(): Review | undefined {
    return this.log.index.reviews.get(this.position);
  }
}

/** In the order of the files. */
export function* findingsIn(logs: readonly ScanLog[], from = 0): Generator<IndexedFinding, void> {
  for (const log of logs) {
    for (let position = from; position < log.index.length; position++) yield new IndexedFinding(log, position);
  }
}

/** Those of the examples with this key, and those that have it as a part. */
export function findingsWith(log: ScanLog, key: string): IndexedFinding[] {
  const { keys, partKeys } = log.index;
  return [...keys.positionsOf(key), ...(key ? partKeys.positionsOf(key) : [])].map(
    (position) => new IndexedFinding(log, position),
  );
}

export function findingsInRow(log: ScanLog, row = 0): IndexedFinding[] {
  return log.index.positionsIn(row).map((position) => new IndexedFinding(log, position));
}

/** @param threshold in place of the one in force. */
export function sideOf({ score, log }: IndexedFinding, threshold = thresholdOf(log)): keyof EitherSide<unknown> {
  return score > threshold ? 'above' : 'within';
}

export function isOrdinary({ score, kind, log }: IndexedFinding): boolean {
  const { method } = log.scanned;
  return method !== undefined && kind.cause === undefined && isOrdinaryScore(score, thresholdOf(log), method.yardstick);
}

function thresholdOf({ scanned }: ScanLog): number {
  return scanned.method?.criterion.threshold ?? Infinity;
}

export function rulesOf(finding: IndexedFinding, threshold?: number): readonly Rule[] {
  return finding.kind.rules[sideOf(finding, threshold)];
}

/** It names the file, the place and the text, so that the finding is found again after rows have moved. */
export function idOf({ log, position, key, partKey = key }: IndexedFinding): string {
  return `${log.name}:${position}:${partKey}`;
}

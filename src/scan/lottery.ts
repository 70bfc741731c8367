/** The random draw of a spot check. The editor, `review` and the reports all find their drawn examples here. */
import { randomInt } from 'node:crypto';
import { basename } from 'node:path';
import { type Decision, type ExampleResult } from '../core/decision';
import { itemAt } from '../core/failure';
import { passageOf } from '../core/finding';
import type { Anchor } from '../core/review';
import { plainLabel } from '../core/scoring/labels';
import { type Answer, type SignOff, signOffOn, type Stratum } from '../core/sign-off';
import { isError } from '../core/signal';
import { Worst } from '../core/worst';
import { mixed } from '../numerics/minhash';
import { hashOfText } from '../numerics/text-hash';
import { anchorOf } from '../store/reviews';
import type { Draw } from '../store/verdict-file';
import type { Verdicts } from '../store/verdicts';

export interface Ticket extends Pick<Anchor, 'key' | 'label'> {
  readonly decision: Decision;
  /** Whether it is a vote that does not stand for its item. */
  readonly isOutvoted: boolean;
}

/** Undefined for a row without a text, which nobody can judge. */
export function ticketOf(result: ExampleResult): Ticket | undefined {
  const passage = result.findings.map(passageOf).find(Boolean);
  if (!passage) return undefined;
  const { key, label } = anchorOf(passage);
  return { key, label, decision: result.decision, isOutvoted: passage.consensus?.outvoted ?? false };
}

export interface SpotCheck<T> {
  /** Undefined until one has been made of these very examples. */
  readonly draw: Draw | undefined;
  /** Whether there is one of these files as they were before. */
  readonly isOutdated: boolean;
  readonly population: number;
  /** In the order of the draw, and as far beyond its size as was asked. */
  readonly examples: readonly Drawn<T>[];
  readonly signOff: SignOff | undefined;
}

export interface Drawn<T> {
  readonly example: T;
  /** What it was found to be in this spot check. No other verdict counts, since a person chose those rows. */
  readonly foundAs: NonNullable<Decision['spotted']>['as'] | undefined;
}

/** Flagged examples are not kept unseen, so they say nothing of what is left. */
const STRATA = ['plain', 'warned', 'flagged'] as const;

interface Entry<T> {
  readonly example: T;
  readonly id: number;
  readonly stratum: number;
}

/**
 * Each distinct example has one lot, which its texts, its label and a seed decide. So copies are drawn once, and a draw
 * survives any change of order, name or format. It does not survive a change of the examples, or a vendor could mend only those that were drawn.
 */
export class Lottery<T> {
  private readonly home: string;
  /** Serves if none of those is of these examples. */
  private readonly freshSeed = randomInt(2 ** 31);
  private readonly leaders = new Map<number, Worst<Entry<T>>>();
  /** By id, whether the example is in the draw's population. */
  private readonly seen = new Map<number, boolean>();
  private readonly spotted = new Map<number, NonNullable<Decision['spotted']>>();
  private readonly strata = STRATA.map(() => ({ population: 0, unseen: 0 }));
  private readonly labelHashes = new Map<string, number>();
  private digest = 0;

  /** @param beyond how many examples are wanted that have not been drawn yet. */
  constructor(
    private readonly files: readonly string[],
    private readonly verdicts: Verdicts,
    beyond = 0,
  ) {
    this.home = files.toSorted()[0] ?? '';
    for (const { seed, size } of this.stored) this.leaders.set(seed, new Worst(size + beyond));
    if (beyond > 0) this.leaders.set(this.freshSeed, new Worst(beyond));
  }

  /** Then it need not see the examples. */
  get isIdle(): boolean {
    return this.leaders.size === 0;
  }

  /** Whether it stands for its example, which a later copy does not. */
  add(ticket: Ticket, example: T): boolean {
    const { decision, isOutvoted } = ticket;
    const id = this.idOf(ticket);
    if (decision.spotted) this.spotted.set(id, decision.spotted);
    const known = this.seen.get(id);
    if (known === undefined) this.digest = (this.digest + id) % 2 ** 52;
    const isIn = !isOutvoted && decision.cause !== 'withdrawn';
    if (known !== true) this.seen.set(id, isIn);
    if (known === true || !isIn) return false;

    const stratum = stratumOf(decision);
    itemAt(this.strata, stratum).population++;
    itemAt(this.strata, stratum).unseen += Number(isKeptUnseen(decision));
    const [high, low] = [Math.floor(id / LOW), id % LOW];
    for (const [seed, leaders] of this.leaders) {
      leaders.add({ example, id, stratum }, mixed(mixed(high ^ seed) + low), low);
    }
    return true;
  }

  /** For one that stands for its example, and whose verdict may have changed. */
  revise(before: Ticket, { decision }: Ticket): void {
    if (decision.spotted) this.spotted.set(this.idOf(before), decision.spotted);
    else this.spotted.delete(this.idOf(before));
    itemAt(this.strata, stratumOf(before.decision)).unseen +=
      Number(isKeptUnseen(decision)) - Number(isKeptUnseen(before.decision));
  }

  /** Once all have been added. The tolerance that is in force beats the one that the draw was made under. */
  spotCheck(tolerance: number | undefined): SpotCheck<T> {
    const draw = this.stored.find(({ population }) => population === this.population);
    const entries = this.leaders.get(draw?.seed ?? this.freshSeed)?.values() ?? [];
    const verdictOn = ({ id }: Entry<T>): Drawn<T>['foundAs'] => {
      const spotted = this.spotted.get(id);
      return draw && spotted?.draws.includes(draw.seed) ? spotted.as : undefined;
    };
    const answersOf = (some: readonly Entry<T>[]): Answer[] =>
      some
        .map(verdictOn)
        .map((verdict) => (verdict === 'faulty' || verdict === 'sound' ? verdict === 'faulty' : undefined));
    const reached = entries.slice(0, entries.findLastIndex(verdictOn) + 1);
    const strata = this.strata.map((counts, index): Stratum => ({
      ...counts,
      answers: answersOf(reached.filter(({ stratum }) => stratum === index)),
    }));
    const population = this.strata.reduce((total, stratum) => total + stratum.population, 0);
    const terms = { drawn: Math.min(draw?.size ?? 0, population), tolerance: tolerance ?? draw?.tolerance };
    const names = new Set(this.files.map((file) => basename(file)));
    return {
      draw,
      isOutdated: !draw && this.stored.some(({ file }) => names.has(file)),
      population,
      examples: entries.map((entry) => ({ example: entry.example, foundAs: verdictOn(entry) })),
      signOff: signOffOn({ answers: answersOf(reached), population }, strata, terms),
    };
  }

  /** Stores the draw, with at least this size. */
  async drawUpTo(size: number, tolerance: number | undefined): Promise<Draw> {
    const known = this.stored.find(({ population }) => population === this.population);
    const fresh = {
      seed: this.freshSeed,
      population: this.population,
      file: basename(this.home),
      at: new Date().toISOString(),
    };
    const draw = {
      ...(known ?? fresh),
      size: Math.max(size, known?.size ?? 1),
      tolerance: tolerance ?? known?.tolerance,
    };
    if (draw.size !== known?.size || draw.tolerance !== known.tolerance) await this.verdicts.saveDraw(this.home, draw);
    return draw;
  }

  private get stored(): Draw[] {
    return this.verdicts.drawsFor(this.files);
  }

  private get population(): string {
    return `${this.seen.size}:${this.digest.toString(16)}`;
  }

  /** 52 bits. */
  private idOf({ key, label = '' }: Ticket): number {
    const labelHash = this.labelHashes.get(label) ?? hashOfText(plainLabel(label)) % 2 ** 31;
    this.labelHashes.set(label, labelHash);
    return ((parseInt(key.slice(0, 8), 16) ^ labelHash) >>> 0) * LOW + parseInt(key.slice(8, 13), 16);
  }
}

const LOW = 2 ** 20;

function stratumOf({ status, rules }: Decision): number {
  return STRATA.indexOf(isError(rules[0]) || status === 'unchecked' ? 'flagged' : rules[0] ? 'warned' : 'plain');
}

function isKeptUnseen({ outcome, review }: Decision): boolean {
  return outcome === 'keep' && (review?.verdict ?? 'unsure') === 'unsure';
}

import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { itemAt } from '../failure';
import { maxBy } from '../scoring/batches';

/** Draws evenly from a stream of unknown length (Vitter, "Random sampling with a reservoir"). */
export class Reservoir<T> {
  offered = 0;
  private readonly kept: { readonly place: number; readonly item: T }[] = [];

  constructor(
    private readonly size: number,
    private readonly random: Random,
  ) {}

  /** In the order of the stream. */
  get items(): T[] {
    return this.kept.toSorted((a, b) => a.place - b.place).map(({ item }) => item);
  }

  offer(item: T): void {
    const place = this.offered++;
    const slot = place < this.size ? place : this.random.below(this.offered);
    if (slot < this.size) this.kept[slot] = { place, item };
  }
}

/** Repeatable random choices. */
export class Random {
  private readonly generator;

  /** Equal seeds give equal choices. Seeding by a row's own text keeps it apart from the rows that came before. */
  constructor(...seeds: readonly (string | number)[]) {
    let hash = 0x811c9dc5; // FNV-1a
    for (const character of JSON.stringify(seeds)) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
    this.generator = xoroshiro128plus(hash);
    this.generator.jump(); // The first numbers of a small seed are poorly mixed.
  }

  /** From 0 up to, but never, 1. */
  fraction(): number {
    return uniformFloat64(this.generator);
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** The items must not be empty. */
  pick<T>(items: ArrayLike<T>): T {
    return itemAt(items, this.below(items.length));
  }

  pickWeighted<T>(items: readonly T[], weightOf: (item: T) => number): T {
    return maxBy(this.keyed(items, weightOf), ({ key }) => key).item;
  }

  /** With weights, heavier items tend to come first. */
  shuffled<T>(items: readonly T[], weightOf: (item: T) => number = () => 1): T[] {
    return this.keyed(items, weightOf)
      .sort((a, b) => b.key - a.key)
      .map(({ item }) => item);
  }

  /** Efraimidis and Spirakis, "Weighted random sampling with a reservoir". */
  private keyed<T>(items: readonly T[], weightOf: (item: T) => number): { item: T; key: number }[] {
    return items.map((item) => ({ item, key: Math.log(1 - this.fraction()) / weightOf(item) }));
  }
}

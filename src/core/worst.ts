/** Keeps the worst of many things, in bounded memory. */
export class Worst<T> {
  /** How many were offered. */
  total = 0;
  private kept: { readonly value: T; readonly tier: number; readonly score: number }[] = [];

  constructor(private readonly most: number) {}

  /** A higher tier is worse, and within a tier a higher score. Among equals the first stays. */
  add(value: T, tier: number, score: number): void {
    this.total++;
    if (this.kept.push({ value, tier, score }) > 2 * this.most) this.prune();
  }

  /** The worst first. */
  values(): T[] {
    this.prune();
    return this.kept.map(({ value }) => value);
  }

  private prune(): void {
    this.kept = this.kept.sort((a, b) => b.tier - a.tier || b.score - a.score).slice(0, this.most);
  }
}

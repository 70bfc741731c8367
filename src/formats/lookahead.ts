/** A stream into which items can be put back. */
export class Lookahead<T extends object> {
  /** The next one is last. */
  private readonly returned: T[] = [];

  /** What the source threw during a look ahead. It is thrown again after the items that came before it. */
  private failure: { readonly error: unknown } | undefined;

  constructor(private readonly source: AsyncGenerator<T, void>) {}

  async next(): Promise<T | undefined> {
    if (this.failure && this.returned.length === 0) throw this.failure.error;
    return this.returned.pop() ?? (await this.source.next()).value ?? undefined;
  }

  rewind(items: readonly T[]): void {
    for (const item of items.toReversed()) this.returned.push(item);
  }

  /** The coming items, which stay in the stream. */
  async peek(isEnough: (items: readonly T[]) => boolean): Promise<T[]> {
    const items: T[] = [];
    try {
      for (let item; !isEnough(items) && (item = await this.next());) items.push(item);
    } catch (error) {
      if (items.length === 0) throw error;
      this.failure = { error };
    }
    this.rewind(items);
    return items;
  }

  async *while(holds: (item: T) => boolean): AsyncGenerator<T, void> {
    for (let item; (item = await this.next());) {
      if (!holds(item)) return this.rewind([item]);
      yield item;
    }
  }

  /** Closes the source when it ends, or is left. */
  async *rest(): AsyncGenerator<T, void> {
    try {
      for (let item; (item = this.returned.pop());) yield item;
      if (this.failure) throw this.failure.error;
      yield* this.source;
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.source.return();
  }
}

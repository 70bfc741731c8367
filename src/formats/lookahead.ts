/** A stream into which items can be put back. */
export class Lookahead<T extends object> {
  /** The next one is last. */
  private readonly returned: T[] = [];

  /** What the source threw during a look ahead. It is thrown again after the items that came before it. */
  private failure: { readonly error: unknown } | undefined;

  /** Asked of the source, and not yet taken. */
  private coming: Promise<IteratorResult<T, void>> | undefined;

  constructor(private readonly source: AsyncGenerator<T, void>) {}

  static of<T extends object>(source: AsyncIterable<T> | Iterable<T>): Lookahead<T> {
    return new Lookahead(
      (async function* () {
        yield* source;
      })(),
    );
  }

  /** Whether `stallsFor` has asked for an item that nobody has taken yet. */
  get isStalled(): boolean {
    return this.coming !== undefined;
  }

  async next(): Promise<T | undefined> {
    if (this.failure && this.returned.length === 0) throw this.failure.error;
    if (this.returned.length > 0) return this.returned.pop();
    const coming = this.coming ?? this.source.next();
    this.coming = undefined;
    return (await coming).value ?? undefined;
  }

  /** Whether the source keeps the next item waiting for this long, as a pipe may. */
  async stallsFor(milliseconds: number): Promise<boolean> {
    if (this.returned.length > 0 || this.failure) return false;
    const coming = (this.coming ??= this.source.next());
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds, true);
      const settle = (): void => {
        clearTimeout(timer);
        resolve(false);
      };
      coming.then(settle, settle);
    });
  }

  rewind(items: readonly T[]): void {
    for (const item of items.toReversed()) this.returned.push(item);
  }

  /** The coming items, which stay in the stream. */
  async peek(isEnough: (items: readonly T[]) => boolean | Promise<boolean>): Promise<T[]> {
    const items: T[] = [];
    try {
      for (let item; !(await isEnough(items)) && (item = await this.next());) items.push(item);
    } catch (error) {
      if (items.length === 0) throw error;
      this.failure = { error };
    }
    this.rewind(items);
    return items;
  }

  async take(count: number): Promise<T[]> {
    const items: T[] = [];
    for (let item; items.length < count && (item = await this.next());) items.push(item);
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
      for (let item; (item = await this.next());) yield item;
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    const closed = this.source.return();
    // It waits behind an item that may never come.
    if (this.coming) closed.catch(() => undefined);
    else await closed;
  }
}

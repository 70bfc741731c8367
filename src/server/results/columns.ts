/** Lists that grow, and take a few bytes for each of millions of values. */
import { bisectRight, range } from 'd3-array';
import { itemAt } from '../../core/failure';

export class Column<Values extends Float64Array | Uint32Array> {
  length = 0;
  /** It has room to spare at its end. */
  values: Values;

  constructor(private readonly Values: new (length: number) => Values) {
    this.values = new Values(8);
  }

  push(value: number): void {
    if (this.length === this.values.length) {
      const larger = new this.Values(2 * this.length);
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.length++] = value;
  }

  at(position: number): number {
    return this.values[position] ?? 0;
  }
}

export class TextColumn {
  private readonly ends = new Column(Uint32Array);
  private bytes = Buffer.alloc(0);

  constructor(private readonly encoding: BufferEncoding) {}

  push(text: string): void {
    const start = this.ends.at(this.ends.length - 1);
    const end = start + Buffer.byteLength(text, this.encoding);
    if (end > this.bytes.length) {
      const larger = Buffer.alloc(2 * end);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.bytes.write(text, start, this.encoding);
    this.ends.push(end);
  }

  at(position: number): string {
    return this.bytes.toString(this.encoding, this.ends.at(position - 1), this.ends.at(position));
  }

  /** Whether its text there is not empty. */
  has(position: number): boolean {
    return this.ends.at(position) > this.ends.at(position - 1);
  }

  positionsOf(text: string): number[] {
    const { values, length } = this.ends;
    const [sought, positions] = [Buffer.from(text, this.encoding), [] as number[]];
    if (text === '') return range(length).filter((position) => this.at(position) === '');
    for (let at = -1; (at = this.bytes.indexOf(sought, at + 1)) >= 0;) {
      const position = bisectRight(values, at, 0, length);
      if (this.ends.at(position - 1) === at && this.at(position) === text) positions.push(position);
    }
    return positions;
  }
}

/** A few values at each position, of which each distinct one is kept once. */
export class ListColumn<T> {
  /** As each was first met. */
  readonly distinct: T[] = [];
  private readonly numbers = new Map<unknown, number>();
  private readonly ends = new Column(Uint32Array);
  private readonly entries = new Column(Uint32Array);

  /** @param keyOf is equal for the values that count as one. */
  constructor(private readonly keyOf: (value: T) => unknown = (value) => value) {}

  /** The positions that were passed over have no values. */
  set(position: number, values: readonly T[]): void {
    while (this.ends.length < position) this.ends.push(this.entries.length);
    for (const value of values) {
      const key = this.keyOf(value);
      const number = this.numbers.get(key) ?? this.distinct.push(value) - 1;
      this.numbers.set(key, number);
      this.entries.push(number);
    }
    this.ends.push(this.entries.length);
  }

  at(position: number): T[] {
    const values: T[] = [];
    const end = position < this.ends.length ? this.ends.at(position) : 0;
    for (let entry = position > 0 ? this.ends.at(position - 1) : 0; entry < end; entry++) {
      values.push(itemAt(this.distinct, this.entries.at(entry)));
    }
    return values;
  }
}

/** What sorts and filters the findings of one log. It is kept in columns, at about 60 bytes and the id for each. */
import { bisectLeft, bisectRight, range } from 'd3-array';
import { ruleWith } from '../../checks';
import { itemAt } from '../../core/failure';
import { causeOf } from '../../core/finding';
import type { Anchor, Review } from '../../core/review';
import type { Rule } from '../../core/signal';
import type { EitherSide, StoredFinding } from './stored-finding';

/** Millions of findings share a few of these. */
export interface Kind extends Pick<Anchor, 'label' | 'labelNumber' | 'field'> {
  /** Of its signals, the gravest first. */
  readonly rules: EitherSide<readonly Rule[]>;
  /** Why it is unchecked, and for how many passages it stands. */
  readonly cause: string | undefined;
  readonly passages: number;
}

/** What concerns the whole file has no row, and comes last. */
const NO_ROW = 2 ** 32 - 1;

export class FindingIndex {
  /** Where each is stored in the log. */
  readonly offsets = new Column(Float64Array);
  readonly lengths = new Column(Uint32Array);
  readonly scores = new Column(Float64Array);
  readonly ceilings = new Column(Float64Array);
  readonly keys = new TextColumn('hex');
  readonly reviews = new Map<number, Review>();
  readonly lapsed = new Map<number, Review>();
  /** As JSON, which tells an empty id from none, and keeps half a surrogate pair. */
  private readonly ids = new TextColumn('utf8');
  private readonly rows = new Column(Uint32Array);
  private readonly kindNumbers = new Column(Uint32Array);
  private readonly kinds: Kind[] = [];
  private readonly numberOfKind = new Map<string, number>();

  get length(): number {
    return this.offsets.length;
  }

  add(stored: StoredFinding, offset: number, length: number): void {
    const { panelText, reason, passages = 1, score = -Number.MAX_VALUE, ceiling = -Infinity, signals } = stored;
    const { key, label, labelNumber, row = NO_ROW, field, id } = panelText?.anchor ?? { ...stored.row, key: '' };
    const [within, above, cause] = [signals?.within.rules ?? [], signals?.above.rules ?? [], reason && causeOf(reason)];
    const kind = JSON.stringify([label, labelNumber, field, within, above, cause, passages]);
    if (!this.numberOfKind.has(kind)) {
      const rules = { within: within.map(ruleWith), above: above.map(ruleWith) };
      this.numberOfKind.set(kind, this.kinds.push({ label, labelNumber, field, rules, cause, passages }) - 1);
    }
    this.kindNumbers.push(this.numberOfKind.get(kind) ?? NaN);
    this.offsets.push(offset);
    this.lengths.push(length);
    this.scores.push(score);
    this.ceilings.push(ceiling);
    this.keys.push(key);
    this.ids.push(id === undefined ? '' : JSON.stringify(id));
    this.rows.push(row);
  }

  kindAt(position: number): Kind {
    return itemAt(this.kinds, this.kindNumbers.at(position));
  }

  idAt(position: number): string | undefined {
    const json = this.ids.at(position);
    return json === '' ? undefined : (JSON.parse(json) as string);
  }

  rowAt(position: number): number | undefined {
    const row = this.rows.at(position);
    return row === NO_ROW ? undefined : row;
  }

  positionsIn(row: number): number[] {
    const { values, length } = this.rows;
    return range(bisectLeft(values, row, 0, length), bisectRight(values, row, 0, length));
  }
}

class Column<Values extends Float64Array | Uint32Array> {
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

class TextColumn {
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
}

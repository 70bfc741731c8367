/** What sorts and filters the findings of one log. It is kept in columns, at about 60 bytes and the id for each. */
import { bisectLeft, bisectRight, range } from 'd3-array';
import { ruleWith } from '../../checks';
import { itemAt } from '../../core/failure';
import { causeOf } from '../../core/finding';
import type { Anchor, Review } from '../../core/review';
import type { Rule } from '../../core/signal';
import type { Recorded } from '../../store/verdict-file';
import { Column, TextColumn } from './columns';
import type { EitherSide, StoredFinding } from './stored-finding';

/** Millions of findings share a few of these. */
export interface Kind
  extends
    Pick<Anchor, 'label' | 'labelNumber' | 'field' | 'split' | 'isShared' | 'mentions'>,
    Pick<StoredFinding, 'standing'> {
  /** Of its signals, the gravest first. */
  readonly rules: EitherSide<readonly Rule[]>;
  readonly redundantBy: Rule | undefined;
  /** Why it is unchecked, and for how many rows it stands. */
  readonly cause: string | undefined;
  readonly rows: number;
}

/** What concerns the whole file has no row, and comes last. */
const NO_ROW = 2 ** 32 - 1;

export class FindingIndex {
  /** Where each is stored in the log. */
  readonly offsets = new Column(Float64Array);
  readonly lengths = new Column(Uint32Array);
  readonly scores = new Column(Float64Array);
  readonly keys = new TextColumn('hex');
  readonly partKeys = new TextColumn('hex');
  /** The position of the first part of its example. */
  readonly starts = new Column(Uint32Array);
  /** How many rows all of them stand for. */
  rowCount = 0;
  /** Of the few that have one. */
  readonly urgencies = new Map<number, number>();
  readonly reviews = new Map<number, Review>();
  /** On the first part of a row. */
  readonly lapsed = new Map<number, Recorded>();
  /** As JSON, which tells an empty id from none, and keeps half a surrogate pair. */
  private readonly ids = new TextColumn('utf8');
  private readonly rows = new Column(Uint32Array);
  private readonly kindNumbers = new Column(Uint32Array);
  private readonly kinds: Kind[] = [];
  private readonly numberOfKind = new Map<string, number>();
  private partsToCome = 0;

  get length(): number {
    return this.offsets.length;
  }

  add(stored: StoredFinding, offset: number, length: number): void {
    const { panelText, reason, parts = 1, rows = 1, score = -Number.MAX_VALUE, signals } = stored;
    const anchor: Anchor = panelText?.anchor ?? { ...stored.row, key: '' };
    const { key, partKey = '', label, labelNumber, row = NO_ROW, field, split, isShared, mentions, id } = anchor;
    const [within, above, cause] = [signals?.within.rules ?? [], signals?.above.rules ?? [], reason && causeOf(reason)];
    const redundantBy = stored.fromPatterns?.find(({ isRedundant }) => isRedundant)?.rule.id;
    const facts = { label, labelNumber, field, split, isShared, mentions, cause, rows, standing: stored.standing };
    const kind = JSON.stringify([Object.values(facts), within, above, redundantBy]);
    if (!this.numberOfKind.has(kind)) {
      const rules = { within: within.map(ruleWith), above: above.map(ruleWith) };
      const made = { ...facts, rules, redundantBy: redundantBy === undefined ? undefined : ruleWith(redundantBy) };
      this.numberOfKind.set(kind, this.kinds.push(made) - 1);
    }
    const isFirst = this.partsToCome === 0;
    this.partsToCome = (isFirst ? parts : this.partsToCome) - 1;
    if (isFirst) this.rowCount += rows;
    this.starts.push(isFirst ? this.length : this.starts.at(this.length - 1));
    if (stored.urgency !== undefined) this.urgencies.set(this.length, stored.urgency);
    this.partKeys.push(partKey);
    this.kindNumbers.push(this.numberOfKind.get(kind) ?? NaN);
    this.offsets.push(offset);
    this.lengths.push(length);
    this.scores.push(score);
    this.keys.push(key);
    this.ids.push(id === undefined ? '' : JSON.stringify(id));
    this.rows.push(row);
  }

  /** The position after the last part of the example that has this one. */
  endOf(position: number): number {
    const { starts, length } = this;
    const start = starts.at(position);
    return starts.at(position + 1) === start ? bisectRight(starts.values, start, position, length) : position + 1;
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

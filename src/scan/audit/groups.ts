import { sum } from 'd3-array';
import { RULES } from '../../checks';
import { type ExampleResult, leadOf } from '../../core/decision';
import { NO_FIELD } from '../../core/options';
import type { Passage } from '../../core/passage';
import { type Interval, rateAt, rateInterval } from '../../core/statistics/binomial';
import { count, excerpt, percent } from '../../core/wording/phrases';
import { plainName } from '../../formats/fields/names';

/** The usual names of a column that says who labelled a row, or where it came from, the likeliest first. */
const GROUP_NAMES =
  /^(annotat(or|edby)|label(l?er|l?edby)|worker|rater|coder|completedby|vendor|supplier|source)(id|name|email)?$/;
/** With more groups than this, the column is no list of people or sources. */
const MOST_GROUPS = 5000;

export interface GroupRate extends Interval {
  readonly group: string;
  readonly rule: string;
  readonly hits: number;
  /** The group's rows. */
  readonly passages: number;
  /** Of all the other groups together. */
  readonly othersRate: number;
  /** Whether chance does not explain its lead, even among so many groups and rules. */
  readonly standsOut: boolean;
}

export interface Comparison {
  readonly field: string;
  readonly rates: readonly GroupRate[];
}

/** Compares the annotators or sources of a dataset by their rate of each rule's signals. */
export class Groups {
  /** The column, once one has been found. */
  field: string | undefined;
  private readonly byRow = new Map<string, (string | undefined)[]>();
  private readonly tallies = new Map<
    string,
    { readonly name: string; passages: number; readonly hits: Map<string, number> }
  >();

  /** @param named the `groupField` option of the passage's file. */
  note({ origin, cells = {} }: Passage, named: string | undefined): void {
    const isWanted = (name: string): boolean =>
      named === undefined
        ? GROUP_NAMES.test(plainName(name.split('.').at(-1) ?? ''))
        : plainName(name) === plainName(named);
    // A tool's export may hold its annotator where no column does.
    const columns = named === undefined && origin.annotator !== undefined ? { annotator: origin.annotator } : cells;
    const field = named === NO_FIELD ? undefined : Object.keys(columns).find(isWanted);
    if (field === undefined) return;
    this.field ??= field;
    const name = columns[field]?.trim() ?? '';
    const key = name.toLowerCase();
    if (!this.tallies.has(key) && this.tallies.size <= MOST_GROUPS) {
      this.tallies.set(key, { name: name || '(none)', passages: 0, hits: new Map() });
    }
    const rows = this.byRow.get(origin.file) ?? [];
    this.byRow.set(origin.file, rows);
    rows[origin.row ?? 0] = key;
  }

  count(results: readonly ExampleResult[]): void {
    for (const result of results) {
      const { file, row = -1 } = leadOf(result).origin;
      const key = this.byRow.get(file)?.[row];
      const tally = key === undefined ? undefined : this.tallies.get(key);
      if (!tally || result.decision.status === 'unchecked') continue;
      tally.passages++;
      for (const { id } of result.decision.open) tally.hits.set(id, (tally.hits.get(id) ?? 0) + 1);
    }
  }

  /** Undefined if no column names any groups. */
  compare(): Comparison | undefined {
    return this.field === undefined ? undefined : { field: this.field, rates: this.rates() };
  }

  /** For each rule that has raised a signal, every group, the surest lead first. Empty unless there are some to compare. */
  private rates(): GroupRate[] {
    const groups = [...this.tallies.values()].filter(({ passages }) => passages > 0);
    if (groups.length < 2 || groups.length > MOST_GROUPS) return [];
    const rules = RULES.map(({ id }) => id).filter((id) => groups.some(({ hits }) => hits.has(id)));
    const [all, risk] = [sum(groups, ({ passages }) => passages), 0.05 / (groups.length * rules.length)];
    return rules.flatMap((rule) => {
      const allHits = sum(groups, ({ hits }) => hits.get(rule));
      const rates = groups.map(({ name, passages, hits: byRule }): GroupRate => {
        const hits = byRule.get(rule) ?? 0;
        const others = [allHits - hits, all - passages] as const;
        const standsOut = hits >= 3 && rateAt(1 - risk, hits - 1, passages) > rateAt(0.25, ...others);
        return {
          group: name,
          rule,
          hits,
          passages,
          ...rateInterval(hits, passages),
          othersRate: others[0] / others[1],
          standsOut,
        };
      });
      return rates.sort((a, b) => b.low - a.low);
    });
  }
}

export function describeRate({ hits, passages, low, high }: GroupRate): string {
  return `${count(hits)} of ${count(passages)}, or ${percent(hits / passages)} (${percent(low)} to ${percent(high)})`;
}

/** One sentence for each group that stands out. */
export function describeStandouts({ field, rates }: Comparison): string[] {
  return rates
    .filter(({ standsOut }) => standsOut)
    .map(
      (rate) =>
        `${field} "${excerpt(rate.group, 40)}" stands out for ${rate.rule}: ${describeRate(rate)}, against ${percent(rate.othersRate)} among the others.`,
    );
}

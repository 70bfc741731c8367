import { sum } from 'd3-array';
import { RULES } from '../../checks';
import { label } from '../../checks/passage/label';
import { type Decision, type ExampleResult, leadOf } from '../../core/decision';
import type { Scorecard } from '../../core/glance';
import { NO_FIELD } from '../../core/options';
import type { Origin, Passage } from '../../core/passage';
import type { Rule } from '../../core/signal';
import { type Interval, rateInterval, type Share, standsOut } from '../../core/statistics/binomial';
import { count, excerpt, percent } from '../../core/wording/phrases';
import { plainName } from '../../formats/fields/names';

const ANNOTATOR = 'annotator';
/** The usual names of a column that says who labelled a row, or where it came from, the likeliest first. */
const GROUP_NAMES =
  /^(annotat(or|edby)|label(l?er|l?edby)|worker|rater|coder|completedby|vendor|supplier|source)(id|name|email)?$/;
/** With more groups than this, one that has no signal of a rule is compared but not listed. */
const MOST_GROUPS = 5000;

export interface GroupRate extends Interval {
  readonly group: string;
  readonly rule: string;
  readonly hits: number;
  /** The group's rows, or where its votes are held against the others' those votes. */
  readonly passages: number;
  /** Of all the other groups together. */
  readonly othersRate: number;
  /** Whether chance does not explain its lead, even among so many groups and rules. */
  readonly standsOut: boolean;
}

export interface Comparison {
  readonly field: string;
  /** How many there are. */
  readonly count: number;
  /** The rule whose rates are those of the scorecards, if there is one. */
  readonly byVotes?: string;
  readonly rates: readonly GroupRate[];
}

/** What the groups of a dataset are compared by, besides their rows. */
export interface Comparing {
  readonly field: string;
  /** With these, an annotator's rate of doubted labels is that of disagreeing with the others. */
  readonly scorecards?: readonly Pick<Scorecard, 'annotator' | 'compared' | 'agreed' | 'standsOut'>[];
}

/** The same for the spellings of one name. */
export function groupKeyOf(name: string): string {
  return name.trim().toLowerCase();
}

/** The rules that count against a row's group. A label that had to be corrected was delivered wrong. */
export function standingRulesOf({ rules, open, correction }: Decision): readonly Rule[] {
  return correction === undefined ? open : rules.filter((rule) => open.includes(rule) || rule.isAboutLabel);
}

/** Knows which annotator or source each row of a dataset is from. */
export class Groups {
  /** The column, once one has been found. */
  field: string | undefined;
  private readonly byRow = new Map<string, (string | undefined)[]>();
  /** By key, as each was first spelled. */
  private readonly names = new Map<string, string>();
  private readonly tallies = new GroupTallies();
  private scorecards: readonly Scorecard[] | undefined;
  private areAnnotators = true;

  /** @param named the `groupField` option of the passage's file. */
  note({ origin, cells = {} }: Passage, named: string | undefined): void {
    const isWanted = (name: string): boolean =>
      named === undefined
        ? GROUP_NAMES.test(plainName(name.split('.').at(-1) ?? ''))
        : plainName(name) === plainName(named);
    // A tool's export may hold its annotator where no column does, and a row with several has none of its own.
    const isByAnnotator = named === undefined && (origin.annotator ?? origin.votes) !== undefined;
    const columns: Partial<typeof cells> = isByAnnotator ? { [ANNOTATOR]: origin.annotator } : cells;
    const field = named === NO_FIELD ? undefined : Object.keys(columns).find(isWanted);
    if (field === undefined) return;
    this.field ??= field;
    const name = columns[field]?.trim() ?? '';
    this.areAnnotators &&= isByAnnotator || name === (origin.annotator?.trim() ?? '');
    if (!isByAnnotator || !origin.votes) this.assign(origin, name);
  }

  /** For the rows of a file that is one annotator's. A column that names groups comes first. */
  noteAnnotator(origin: Origin, name: string): void {
    this.field ??= ANNOTATOR;
    if (this.field === ANNOTATOR) this.assign(origin, name);
  }

  goByVotes(scorecards: readonly Scorecard[]): void {
    if (this.areAnnotators) this.scorecards = scorecards;
  }

  /** Undefined if no column names any groups. */
  get comparing(): Comparing | undefined {
    const scorecards = this.scorecards?.map(({ annotator, compared, agreed, standsOut }) => ({
      annotator,
      compared,
      agreed,
      standsOut,
    }));
    return this.field === undefined ? undefined : { field: this.field, scorecards };
  }

  nameAt({ file, row = -1 }: Origin): string | undefined {
    return this.byRow.get(file)?.[row];
  }

  count(results: readonly ExampleResult[]): void {
    for (const result of results) {
      const name = this.nameAt(leadOf(result).origin);
      if (name !== undefined) this.tallies.count(name, result.decision);
    }
  }

  compare(): Comparison | undefined {
    const { comparing } = this;
    return comparing && this.tallies.compare(comparing);
  }

  private assign({ file, row = 0 }: Origin, name: string): void {
    const [key, rows] = [groupKeyOf(name), this.byRow.get(file) ?? []];
    if (!this.names.has(key)) this.names.set(key, name);
    this.byRow.set(file, rows);
    rows[row] = this.names.get(key);
  }
}

/** Compares groups by their rate of each rule's signals. */
export class GroupTallies {
  private readonly tallies = new Map<string, { passages: number; readonly hits: Map<string, number> }>();

  count(name: string, decision: Decision): void {
    if (decision.status === 'unchecked') return;
    const tally = this.tallies.get(name) ?? { passages: 0, hits: new Map<string, number>() };
    this.tallies.set(name, tally);
    tally.passages++;
    for (const { id } of standingRulesOf(decision)) tally.hits.set(id, (tally.hits.get(id) ?? 0) + 1);
  }

  compare({ field, scorecards }: Comparing): Comparison {
    const groups = Array.from(this.tallies, ([name, tally]) => ({ name: name || '(none)', ...tally }));
    const sharesOf = (rule: string): Named[] =>
      rule === label.id && scorecards
        ? scorecards.map(({ annotator, compared, agreed, standsOut }) => ({
            name: annotator,
            hits: compared - agreed,
            trials: compared,
            standsOut,
          }))
        : groups.map(({ name, passages, hits }) => ({ name, hits: hits.get(rule) ?? 0, trials: passages }));
    const byRule = RULES.map(({ id }) => [id, sharesOf(id).filter(({ trials }) => trials > 0)] as const).filter(
      ([id, shares]) => shares.length > 1 && (shares.some(({ hits }) => hits > 0) || (id === label.id && scorecards)),
    );
    return {
      field,
      count: Math.max(groups.length, scorecards?.length ?? 0),
      ...(scorecards && { byVotes: label.id }),
      rates: byRule.flatMap(([rule, shares]) => ratesOf(rule, shares, 0.05 / (shares.length * byRule.length))),
    };
  }
}

interface Named extends Share {
  readonly name: string;
  /** Where a scorecard has settled that. */
  readonly standsOut?: boolean;
}

/** The surest lead first. */
function ratesOf(rule: string, shares: readonly Named[], risk: number): GroupRate[] {
  const all = { hits: sum(shares, ({ hits }) => hits), trials: sum(shares, ({ trials }) => trials) };
  return shares
    .filter(({ hits }) => hits > 0 || shares.length <= MOST_GROUPS)
    .map((own): GroupRate => {
      const { name, hits, trials } = own;
      const others = { hits: all.hits - hits, trials: all.trials - trials };
      return {
        group: name,
        rule,
        hits,
        passages: trials,
        ...rateInterval(hits, trials),
        othersRate: others.hits / others.trials,
        standsOut: own.standsOut ?? standsOut(own, others, risk),
      };
    })
    .sort((a, b) => b.low - a.low);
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

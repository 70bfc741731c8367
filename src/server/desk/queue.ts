/** From the ledgers and a query to the lines of the desk's queue. */
import { rollup } from 'd3-array';
import type { DeskQuery, Grouping } from '../../protocol';
import type { Item } from '../results/item';
import { type Entry, type Ledger, statusOf } from '../results/ledger';
import { Facet } from './facet';

export interface Group {
  readonly name: string;
  readonly members: readonly Entry[];
  readonly outOf: number | undefined;
}

export type Line = Entry | Group;

export interface Queue {
  /** Before the filters. */
  readonly candidates: readonly Entry[];
  readonly lines: readonly Line[];
}

export function isGroup(line: Line): line is Group {
  return 'members' in line;
}

export class QueueBuilder {
  private readonly matches = new Facet<boolean>();
  private readonly groupNames = new Facet<readonly string[]>();

  async build(ledgers: readonly Ledger[], query: DeskQuery): Promise<Queue> {
    const { label, verdict, groupBy, openGroup } = query;
    const candidates = CANDIDATES[query.show](ledgers, query);
    const filtered = candidates.filter(
      (entry) =>
        (label === undefined || entry.label === label) &&
        (verdict === 'lapsed' ? entry.lapsed : verdict === undefined || verdict === (entry.review?.verdict ?? 'none')),
    );
    const entries = await this.holding(filtered, query.text?.trim().toLowerCase() ?? '');
    if (!groupBy) return { candidates, lines: entries };
    const groups = await this.grouped(entries, ledgers, groupBy);
    return {
      candidates,
      lines: groups.flatMap<Line>((group) => (group.name === openGroup ? [group, ...group.members] : group)),
    };
  }

  private async holding(entries: Entry[], sought: string): Promise<Entry[]> {
    if (sought === '') return entries;
    const holds = (text: string | undefined): boolean => text?.toLowerCase().includes(sought) ?? false;
    const isMatch = await this.matches.of(entries, sought, ({ subject, reason }) =>
      [subject?.text, subject?.pair?.text, reason, ...Object.values(subject?.cells ?? {})].some(holds),
    );
    return entries.filter((entry) => isMatch(entry) || holds(entry.review?.note));
  }

  /** The largest first. A passage is in the group of each of its suspect words. */
  private async grouped(entries: readonly Entry[], ledgers: readonly Ledger[], grouping: Grouping): Promise<Group[]> {
    const column = grouping === 'word' ? undefined : grouping.slice('column:'.length);
    const population = column === undefined ? [] : ledgers.flatMap((ledger) => ledger.entries);
    const namesIn = ({ words, subject }: Item, { cause }: Entry): readonly string[] => {
      if (column !== undefined) return [subject?.cells?.[column] ?? ''];
      return words?.length ? words : [cause ?? ''];
    };
    const namesOf = await this.groupNames.of(column === undefined ? entries : population, grouping, namesIn);
    const totals = rollup(
      population,
      ({ length }) => length,
      (entry) => namesOf(entry)[0],
    );
    const groups = new Map<string, Group & { members: Entry[] }>();
    for (const entry of entries) {
      for (const name of namesOf(entry)) {
        if (!groups.has(name)) groups.set(name, { name, members: [], outOf: totals.get(name) });
        groups.get(name)?.members.push(entry);
      }
    }
    return [...groups.values()].sort((a, b) => b.members.length - a.members.length);
  }
}

const CANDIDATES: Readonly<Record<DeskQuery['show'], (ledgers: readonly Ledger[], query: DeskQuery) => Entry[]>> = {
  /** The flagged, and after them whatever else wants a person's eye or has had it. */
  findings(ledgers, { threshold }) {
    const [flagged, others]: [Entry[], Entry[]] = [[], []];
    for (const ledger of ledgers) {
      for (const entry of ledger.ranked) {
        if (statusOf(entry, threshold) === 'flagged') flagged.push(entry);
        else if (entry.isDoubt || entry.review || entry.lapsed) others.push(entry);
      }
    }
    if (ledgers.length > 1) for (const entries of [flagged, others]) entries.sort((a, b) => b.score - a.score);
    return flagged.concat(others);
  },
  /** Each text has a lot, which the seed decides. So drawing more, or a scan that goes on, keeps the draws as far as it can. */
  spotCheck(ledgers, { threshold, draws, seed }) {
    const clear = ledgers.flatMap(({ entries }) => entries.filter((entry) => statusOf(entry, threshold) === 'clear'));
    const lotOf = ({ key }: Entry): number => Math.imul(parseInt(key.slice(0, 8), 16) ^ seed, 0x9e3779b1) >>> 0;
    const last = Uint32Array.from(clear, lotOf).sort()[draws - 1] ?? Infinity;
    return clear
      .filter((entry) => lotOf(entry) <= last)
      .sort((a, b) => lotOf(a) - lotOf(b))
      .slice(0, draws);
  },
  unchecked: (ledgers) => ledgers.flatMap(({ entries }) => entries.filter(({ cause }) => cause !== undefined)),
};

/** What a large audit has found, on standard error, while its slow stages run. It quotes no text. */
import { type ExampleResult, leadOf } from '../core/decision';
import { describePlace } from '../core/passage';
import { byGravity, type Rule } from '../core/signal';
import { firstFew, plural } from '../core/wording/phrases';
import type { Scan } from '../scan/scan';
import type { Terminal } from './terminal';

const MOST_PLACES = 3;

export class EarlyFindings {
  private readonly told = new Set<string>();

  constructor(private readonly terminal: Terminal) {}

  /** Of the rules that it has not told of yet. */
  async tell(pass: Scan, signal: AbortSignal): Promise<void> {
    const rules = pass.rules.filter(({ id, isByScore }) => !isByScore && !this.told.has(id));
    if (rules.length === 0) return;
    const found = new Map<Rule, { rows: number; places: string[] }>();
    for await (const results of pass.run(signal)) {
      for (const result of results) {
        for (const rule of result.decision.open.filter(({ id }) => !this.told.has(id))) {
          const own = found.get(rule) ?? { rows: 0, places: [] };
          if (own.rows++ < MOST_PLACES) own.places.push(placeOf(result, pass));
          found.set(rule, own);
        }
      }
    }
    signal.throwIfAborted();
    const say = (message: string): void => this.terminal.notice({ kind: 'info', message });
    for (const [{ id, severity }, { rows, places }] of [...found].sort(([a], [b]) => byGravity(a, b))) {
      say(`So far, ${id} (${severity}) in ${plural(rows, 'row')}: ${firstFew(places, MOST_PLACES, rows)}.`);
    }
    const ids = [...new Set(Array.from(found.keys(), ({ id }) => id))];
    say(
      ids.length === 0
        ? `So far, nothing for ${rules.map(({ id }) => id).join(', ')}. No row is clear until the other rules have run.`
        : `No row is clear until the other rules have run. To judge these meanwhile, run "review" with the same paths and options, and ${ids.map((id) => `--check ${id}`).join(' ')}.`,
    );
    for (const { id } of rules) this.told.add(id);
  }
}

function placeOf(result: ExampleResult, { jobs }: Scan): string {
  const { origin } = leadOf(result);
  return [describePlace(origin) ?? [], jobs.length > 1 ? origin.file : []].flat().join(' of ');
}

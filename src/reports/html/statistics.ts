import { type Decision, type ExampleResult, leadOf } from '../../core/decision';
import { causeOf } from '../../core/finding';
import { reasonOf } from '../record';

/** In words. Longer texts give a detector more chances to be wrong, so an auditor should see the rate by length. */
export const LENGTHS = [10, 25, 50, 100, 250];

/** How many rows have each outcome. */
export type Fates = Record<Decision['outcome'], number>;

/** What the audit report says of all rows, listed or not. The score and the length of one are those of its leading part. */
export class Statistics {
  readonly byFile = new Map<string, Fates>();
  readonly byLabel = new Map<string, Fates>();
  /** By how many of the `LENGTHS` a text exceeds. */
  readonly byLength = new Map<number, Fates>();
  readonly byCause = new Map<string, Fates>();
  /** By detector. */
  readonly scores = new Map<string, number[]>();

  constructor(private readonly withText: boolean) {}

  add(result: ExampleResult): void {
    const finding = leadOf(result);
    const countIn = <K>(table: Map<K, Fates>, key: K): void => {
      const counts = table.get(key) ?? { keep: 0, quarantine: 0, unchecked: 0 };
      counts[result.decision.outcome]++;
      table.set(key, counts);
    };
    const { file, label } = finding.origin;
    countIn(this.byFile, file);
    if (label !== undefined) countIn(this.byLabel, label);
    if (finding.status === 'unchecked') {
      if (result.decision.outcome === 'unchecked') countIn(this.byCause, causeOf(reasonOf(finding, this.withText)));
      return;
    }
    const words = finding.text.trim().split(/\s+/).length;
    countIn(this.byLength, LENGTHS.filter((length) => words > length).length);
    const scores = this.scores.get(finding.detector) ?? [];
    scores.push(finding.score);
    this.scores.set(finding.detector, scores);
  }
}

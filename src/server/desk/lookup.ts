import { setImmediate as nextTick } from 'node:timers/promises';
import { itemAt } from '../../core/failure';
import type { IndexedFinding } from '../results/indexed-finding';
import { ScanLog } from '../results/scan-log';
import type { StoredFinding } from '../results/stored-finding';

/** Reading pauses this often, so that it holds up neither a hover nor the scan. */
const READS_AT_A_STRETCH = 1000;

/** Something of a part that only its line in the log can tell. It remembers the answers to its last question. */
export class StoredLookup<T> {
  private question: string | undefined;
  /** By position. */
  private answers = new WeakMap<ScanLog, Map<number, T>>();

  async of(
    findings: readonly IndexedFinding[],
    question: string,
    answer: (stored: StoredFinding, finding: IndexedFinding) => T,
  ): Promise<(finding: IndexedFinding) => T> {
    if (question !== this.question) [this.question, this.answers] = [question, new WeakMap()];
    const { answers } = this;
    const unknown = findings.filter(({ log, position }) => !answers.get(log)?.has(position));
    for (let start = 0; start < unknown.length; start += READS_AT_A_STRETCH) {
      const stretch = unknown.slice(start, start + READS_AT_A_STRETCH);
      for (const [index, stored] of ScanLog.storedOf(stretch).entries()) {
        const finding = itemAt(stretch, index);
        const inLog = answers.get(finding.log) ?? new Map<number, T>();
        answers.set(finding.log, inLog.set(finding.position, answer(stored, finding)));
      }
      await nextTick();
    }
    return ({ log, position }) => answers.get(log)?.get(position) as T;
  }
}

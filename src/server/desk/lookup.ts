import { setImmediate as nextTick } from 'node:timers/promises';
import { itemAt } from '../../core/failure';
import { type IndexedFinding, ScanLog } from '../results/scan-log';
import type { StoredFinding } from '../results/stored-finding';

/** Reading pauses this often, so that it holds up neither a hover nor the scan. */
const READS_AT_A_STRETCH = 1000;

/** Something of a finding that only its line in the log can tell. It remembers the answers to its last question. */
export class StoredLookup<T> {
  private question: string | undefined;
  private answers = new WeakMap<IndexedFinding, T>();

  async of(
    findings: readonly IndexedFinding[],
    question: string,
    answer: (stored: StoredFinding, finding: IndexedFinding) => T,
  ): Promise<(finding: IndexedFinding) => T> {
    if (question !== this.question) [this.question, this.answers] = [question, new WeakMap()];
    const { answers } = this;
    const unknown = findings.filter((finding) => !answers.has(finding));
    for (let start = 0; start < unknown.length; start += READS_AT_A_STRETCH) {
      const stretch = unknown.slice(start, start + READS_AT_A_STRETCH);
      for (const [index, stored] of ScanLog.storedOf(stretch).entries()) {
        answers.set(itemAt(stretch, index), answer(stored, itemAt(stretch, index)));
      }
      await nextTick();
    }
    return (finding) => answers.get(finding) as T;
  }
}

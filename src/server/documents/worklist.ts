import type { Range } from 'vscode-languageserver';
import type { Passage } from '../../core/passage';
import { BATCH_CHARACTERS, batchesOf } from '../../core/scoring/batches';
import type { Priority } from '../../scan/engine/scheduler';
import { sharesLine } from '../ranges';

/** The passages of a document that await the models. Those on screen go first, in smaller batches, to show sooner. */
export class Worklist {
  private readonly waiting: Set<Passage>;
  private onScreen = new Set<Passage>();

  constructor(passages: readonly Passage[]) {
    this.waiting = new Set(passages);
  }

  get isEmpty(): boolean {
    return this.waiting.size === 0;
  }

  get priority(): Priority {
    return this.onScreen.size > 0 ? 'visible' : 'open';
  }

  setVisible(ranges: readonly Range[]): void {
    this.onScreen = new Set([...this.waiting].filter((passage) => ranges.some((range) => sharesLine(passage, range))));
  }

  takeBatch(): Passage[] {
    const [source, budget] =
      this.onScreen.size > 0 ? [this.onScreen, BATCH_CHARACTERS / 2] : [this.waiting, BATCH_CHARACTERS];
    const [batch = []] = batchesOf(source, (passage) => passage.text.length, budget);
    for (const passage of batch) {
      this.waiting.delete(passage);
      this.onScreen.delete(passage);
    }
    return batch;
  }
}

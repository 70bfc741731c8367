import { itemAt } from '../../core/failure';
import { SKETCH_DIGITS } from '../../numerics/sketch';
import type { Examples } from '../../store/lineage';
import type { FindingIndex } from './finding-index';
import { Shelf } from './shelf';
import type { StoredFinding } from './stored-finding';

/** A small log needs no file for them. */
const HOLDING = 2 ** 20;

/** The examples of a log, as a verdict knows its row among them. Few are ever judged, so their sketches lie on the disk. */
export class LogExamples {
  private readonly sketches: Shelf;
  private last: WeakRef<Examples & { readonly length: number }> | undefined;

  constructor(
    path: string | undefined,
    private readonly index: FindingIndex,
  ) {
    // The log itself says so if the disk is full.
    this.sketches = new Shelf(path, () => undefined, 0, HOLDING);
  }

  add(findings: readonly StoredFinding[]): void {
    this.sketches.append(findings.map(({ sketch = '' }) => sketch).join(''));
  }

  get all(): Examples {
    const { index, sketches } = this;
    const known = this.last?.deref();
    if (known?.length === index.length) return known;
    const positions: number[] = [];
    for (let position = 0; position < index.length; position++) {
      const isFirst = index.starts.at(position) > (positions.at(-1) ?? -1);
      if (isFirst && index.keys.has(position)) positions.push(position);
    }
    const bytes = itemAt(sketches.read([[0, sketches.size]]), 0);
    const examples = {
      length: index.length,
      rows: positions.map((position) => index.rowAt(position) ?? 0),
      keyAt: (example: number) => index.keys.at(itemAt(positions, example)),
      idAt: (example: number) => index.idAt(itemAt(positions, example)),
      sketchAt: (example: number) => bytes.toString('latin1', example * SKETCH_DIGITS, (example + 1) * SKETCH_DIGITS),
    };
    this.last = new WeakRef(examples);
    return examples;
  }

  remove(): void {
    this.sketches.remove();
  }
}

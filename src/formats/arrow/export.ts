import { AsyncByteQueue, RecordBatchFileWriter, RecordBatchStreamWriter } from 'apache-arrow';
import { checkCount, type Piece, type Plan, type Side, sideAt, SIDES } from '../export-plan';
import { formOf, withBatches } from './batches';

/** Each run of rows that go to one side is a slice of its batch, so no value is decoded, and the schema stays. */
export async function* splitArrow(file: string, plan: Plan): AsyncGenerator<Piece, void> {
  const Writer = (await formOf(file)) === 'file' ? RecordBatchFileWriter : RecordBatchStreamWriter;
  const writers = { kept: new Writer(), quarantine: new Writer() };
  const written: Piece[] = [];
  let [rows, hasBegun] = [0, false];
  yield* withBatches(file, (batch) => {
    for (const side of hasBegun ? [] : SIDES) writers[side].reset(new Collector(side, written), batch.schema);
    hasBegun = true;
    for (let start = 0, end = 0; start < batch.numRows; start = end) {
      const side = sideAt(plan, rows + start);
      while (end < batch.numRows && plan.sides[rows + end] === side) end++;
      writers[side].write(batch.slice(start, end));
    }
    rows += batch.numRows;
    return written.splice(0);
  });
  checkCount(plan, rows);
  for (const side of SIDES) writers[side].finish();
  yield* written;
}

/** The library's own queue would hold all that is written until it is read. */
class Collector extends AsyncByteQueue {
  constructor(
    private readonly side: Side,
    private readonly written: Piece[],
  ) {
    super();
  }

  override write(bytes: Uint8Array): void {
    this.written.push({ side: this.side, bytes });
  }
}

import { checkCount, type Piece, type Plan, type Side, sideAt, SIDES } from '../export-plan';
import { formOf, withBatches } from './batches';

/** Each run of rows that go to one side is a slice of its batch, so no value is decoded, and the schema stays. */
export async function* splitArrow(file: string, plan: Plan): AsyncGenerator<Piece, void> {
  const { AsyncByteQueue, RecordBatchFileWriter, RecordBatchStreamWriter } = await import('apache-arrow');
  const Writer = (await formOf(file)) === 'file' ? RecordBatchFileWriter : RecordBatchStreamWriter;
  const writers = { kept: new Writer(), quarantine: new Writer() };
  const written: Piece[] = [];
  // The library's own queue would hold all that is written until it is read.
  const sinkFor = (side: Side): InstanceType<typeof AsyncByteQueue> =>
    Object.assign(new AsyncByteQueue(), { write: (bytes: Uint8Array) => void written.push({ side, bytes }) });
  let [rows, hasBegun] = [0, false];
  yield* withBatches(file, (batch) => {
    for (const side of hasBegun ? [] : SIDES) writers[side].reset(sinkFor(side), batch.schema);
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

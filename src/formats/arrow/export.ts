import { checkCount, type Piece, type Plan, type Side, sideAt, SIDES } from '../export-plan';
import type { ExportContext } from '../format';
import { cannotRelabel, revisionsFor } from '../labels/revision';
import { formOf, withBatches } from './batches';
import { Detacher } from './detach';
import { withChange } from './relabel';

/** Each run of rows that go to one side is a slice of its batch, so the schema stays. */
export async function* splitArrow(plan: Plan, context: ExportContext): AsyncGenerator<Piece, void> {
  const { file } = context;
  const { byRow } = await revisionsFor(plan, context);
  const { AsyncByteQueue, RecordBatchFileWriter, RecordBatchStreamWriter } = await import('apache-arrow');
  const Writer = (await formOf(file)) === 'file' ? RecordBatchFileWriter : RecordBatchStreamWriter;
  const writers = { kept: new Writer(), quarantine: new Writer() };
  const written: Piece[] = [];
  // The library's own queue would hold all that is written until it is read.
  const sinkFor = (side: Side): InstanceType<typeof AsyncByteQueue> =>
    Object.assign(new AsyncByteQueue(), { write: (bytes: Uint8Array) => void written.push({ side, bytes }) });
  let rows = 0;
  let detacher: Detacher | undefined;
  yield* withBatches(file, (batch, library) => {
    if (!detacher) {
      detacher = new Detacher(batch, library);
      for (const side of SIDES) writers[side].reset(sinkFor(side), detacher.schema);
    }
    for (let start = 0, end = 0; start < batch.numRows; start = end) {
      const side = sideAt(plan, rows + start);
      const revision = byRow.get(rows + end++);
      while (!revision && end < batch.numRows && plan.sides[rows + end] === side && !byRow.has(rows + end)) end++;
      let run: typeof batch | undefined = batch.slice(start, end);
      for (const change of revision?.changes ?? []) run &&= withChange(run, change, library);
      if (!run) throw cannotRelabel(plan, rows + start);
      if (side !== 'neither') writers[side].write(detacher.detach(run));
    }
    rows += batch.numRows;
    return written.splice(0);
  });
  checkCount(plan, rows);
  for (const side of SIDES) writers[side].finish();
  yield* written;
}

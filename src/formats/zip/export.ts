import { PassThrough, Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import { COMPRESSED } from '../../core/compression';
import { checkCount, type Piece, type Plan, type Side, SIDES } from '../export-plan';
import type { Bytes } from '../text/bytes';
import type { Member } from './members';

/** Two zip files with the same members. One that has no rows goes to both, and a document goes whole to one. */
export async function* splitZip(members: readonly Member[], plan: Plan): AsyncGenerator<Piece, void> {
  const plans = new Map<Member, Plan>();
  let before = 0;
  for (const member of members) {
    const tables = new Set<string | undefined>();
    let end = before;
    for await (const { origin } of member.entries()) {
      tables.add(origin.table);
      end = before + (origin.row ?? 0);
    }
    const labels = [...plan.labels].flatMap(([row, label]) =>
      row >= before && row < end ? [[row - before, label] as const] : [],
    );
    const [sides, lines] = [plan.sides.slice(before, end), plan.lines.slice(before, end)];
    plans.set(member, { sides, lines, tables, labels: new Map(labels) });
    before = end;
  }
  checkCount(plan, before);

  for (const side of SIDES) {
    const zip = new ZipFile();
    const output = zip.outputStream.pipe(new PassThrough());
    for (const [{ name, modified, format, context }, own] of plans) {
      const split = own.sides.length > 0 ? format?.split : undefined;
      const whole = own.sides.includes('quarantine') ? 'quarantine' : 'kept';
      if (!split && own.sides.length > 0 && whole !== side) continue;
      zip.addReadStreamLazy(split ? name.replace(COMPRESSED, '') : name, { mtime: modified }, (give) => {
        const bytes = split ? bytesFor(side, split(own, context)) : context.bytes();
        give(
          null,
          Readable.from(bytes).on('error', (error) => output.destroy(error)),
        );
      });
    }
    zip.end();
    for await (const bytes of output as Bytes) yield { side, bytes };
  }
}

async function* bytesFor(wanted: Side, pieces: AsyncIterable<Piece>): AsyncGenerator<Uint8Array, void> {
  for await (const { side, bytes } of pieces) if (side === wanted || side === 'both') yield bytes;
}

import { COMPRESSED } from '../../core/compression';
import { checkCount, type Piece, type Plan, type Side, SIDES } from '../export-plan';
import type { Member } from './members';
import { zipped } from './write';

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
    const files = [...plans].flatMap(([{ name, modified, format, context }, own]) => {
      const split = own.sides.length > 0 ? format?.split : undefined;
      if (split) {
        return { name: name.replace(COMPRESSED, ''), modified, content: () => bytesFor(side, split(own, context)) };
      }
      const whole = own.sides.includes('quarantine') ? 'quarantine' : 'kept';
      return own.sides.length > 0 && whole !== side ? [] : { name, modified, content: context.bytes };
    });
    for await (const bytes of zipped(files)) yield { side, bytes };
  }
}

async function* bytesFor(wanted: Side, pieces: AsyncIterable<Piece>): AsyncGenerator<Uint8Array, void> {
  for await (const { side, bytes } of pieces) if (side === wanted || side === 'both') yield bytes;
}

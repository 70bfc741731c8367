import { isFailure } from '../../core/failure';
import type { Entry } from '../../core/passage';
import { splitNamedBy } from '../../core/splits';
import type { BinaryFormat, Format } from '../format';
import { splitZip } from './export';
import { type Member, withMembers } from './members';

/** Its files are read in turn, each in its own format, and their rows are counted through. */
export function zipOf(formats: readonly Format[]): BinaryFormat {
  return {
    name: 'zip',
    title: 'zip',
    extensions: ['.zip'],
    readFile: (context) => withMembers(context, formats, entriesOf),
    split: (plan, context) =>
      withMembers({ ...context, onNote: () => undefined }, formats, (members) => splitZip(members, plan)),
  };
}

async function* entriesOf(members: readonly Member[]): AsyncGenerator<Entry, void> {
  let rows = 0;
  for (const member of members) {
    const before = rows;
    const split = splitNamedBy(member.name);
    for await (const entry of member.entries()) {
      const { row } = entry.origin;
      if (row !== undefined) rows = before + row;
      const origin = {
        ...(split && { split }),
        ...entry.origin,
        member: member.name,
        ...(row !== undefined && { row: rows }),
      };
      // No editor shows the member's lines.
      yield isFailure(entry) ? { ...entry, origin } : { ...entry, origin, map: [] };
    }
  }
}

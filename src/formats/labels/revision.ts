/** Works out how a file must change for some of its rows to have other labels. */
import { Problem } from '../../core/failure';
import { excerpt } from '../../core/wording/phrases';
import type { Plan } from '../export-plan';
import type { ExportContext } from '../format';
import type { Value } from '../rows/row';
import { drain } from '../text/bytes';
import type { Change, Relabel, Revision } from './change';
import { whole } from './annotation';
import { splicerOf } from './splices';

export function revisionOf(changes: readonly Change[] | undefined, values: readonly Value[]): Revision | undefined {
  if (!changes) return undefined;
  if (!values.some((value) => value.spliceFor !== undefined)) return { splices: [], changes };
  const splices = whole(changes.map(splicerOf(values)));
  return splices && { splices, changes: [] };
}

export interface Revisions {
  /** By row, from 0. */
  readonly byRow: ReadonlyMap<number, Revision>;
  /** Of a text file that is not UTF-8. */
  readonly encoding?: string;
}

/** It reads the file once more, unless no label is to change. */
export async function revisionsFor(
  { labels }: Pick<Plan, 'labels'>,
  { entries: read }: Pick<ExportContext, 'entries'>,
): Promise<Revisions> {
  const byRow = new Map<number, Revision>();
  if (labels.size === 0) return { byRow };
  const waiting = new Map<number, Relabel>();
  let encoding: string | undefined;
  const revise = (row: number, relabel: Relabel | undefined): Revision | undefined => {
    const wanted = labels.get(row);
    const revision = wanted && relabel?.(wanted.label, wanted.text);
    if (revision) byRow.set(row, revision);
    else if (wanted && relabel) waiting.set(row, relabel);
    return revision;
  };
  await drain(
    read({
      onLabel: (row, relabel) => void revise(row - 1, relabel),
      onEncoding: (found) => (encoding = found),
      onNote: () => undefined,
      onLeftOut: () => undefined,
    }),
  );

  // A later row may have shown how the file writes a class.
  for (const row of labels.keys()) {
    if (!byRow.has(row) && !revise(row, waiting.get(row))) throw cannotRelabel({ labels }, row);
  }
  return { byRow, encoding };
}

/** @param row from 0. */
export function cannotRelabel({ labels }: Pick<Plan, 'labels'>, row: number): Problem {
  return new Problem(
    `row ${row + 1} has no place for the label "${excerpt(labels.get(row)?.label ?? '', 60)}". Give it one of the file's own, or take the correction back`,
  );
}

/** From a key in the desk, or a quick fix, to the rows that it is meant for. */
import { shownOf } from '../../core/decision';
import { Problem } from '../../core/failure';
import { copyKeyOf, rulesOnOtherVote, targetOf, withCorrection } from '../../operations/review';
import { labelMeantBy, type TypedLabel } from '../../operations/typed-label';
import type { JudgeRequest, RowTarget } from '../../protocol';
import { type Trace, traceOf } from '../../store/lineage';
import type { Target } from '../../store/verdicts';
import { dataFileOf } from '../paths';
import { findingsIn, findingsInRow, findingsWith, idOf } from '../results/indexed-finding';
import { type IndexedRow, lapsedOn, rowOf, suggestionFor } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';
import type { Group } from './groups';
import { unjudgedIn } from './queue';

type Change = Omit<JudgeRequest, 'target'>;

/** For a row that no scan has found. */
export type TraceInDocument = (uri: string, row: number | undefined) => Trace;

/** @param logs those whose labels a typed one is spelled by. */
export function typedLabelIn({ correction }: Change, logs: readonly ScanLog[]): TypedLabel | undefined {
  if (correction?.label === undefined) return undefined;
  const labels = new Map<string, number>();
  for (const {
    kind: { label },
  } of findingsIn(logs)) {
    if (label !== undefined) labels.set(label, (labels.get(label) ?? 0) + 1);
  }
  return labelMeantBy(correction.label, labels);
}

export function rowTargetOf(
  { uri, anchor, rules }: RowTarget,
  log: ScanLog | undefined,
  change: Change,
  label: string | undefined,
  traceInDocument: TraceInDocument,
): Target {
  const finding = log && findingsInRow(log, anchor.row).find(({ key }) => key === anchor.key);
  const row = finding && rowOf(finding);
  const trace = row ? traceIn(row) : traceInDocument(uri, anchor.row);
  const target = { ...targetOf(anchor, dataFileOf(uri), rules, log?.scanned.audit?.heldOut), ...trace };
  if (!change.correction) return target;
  const correction = label ?? (change.inSpotCheck && row?.decision.correction) ?? (row && suggestionFor(row)?.label);
  if (correction === undefined) throw new Problem('No label is suggested for this row. Press C to choose one.');
  return withCorrection(target, correction);
}

/**
 * The votes for other labels on a row's item, to which its verdict goes too.
 * @param dataset all the logs of the row's.
 */
export function otherVotesOf(target: Target, log: ScanLog, dataset: readonly ScanLog[], change: Change): Target[] {
  const { hasVotes = false, heldOut } = log.scanned.audit ?? {};
  const judged = findingsInRow(log, target.row).find(({ key }) => key === target.key);
  if (!hasVotes || !judged || change.inSpotCheck) return [];
  const rows = dataset.flatMap((own) => findingsWith(own, target.key)).map((finding) => rowOf(finding));
  return [...new Map(rows.map((row) => [idOf(row.lead), row])).values()].flatMap((row) => {
    const [{ anchor }, file] = [row.lead, dataFileOf(row.lead.log.scanned.uri)];
    const isOther =
      anchor.key === target.key && copyKeyOf(anchor, file, heldOut) !== copyKeyOf(target, target.file, heldOut);
    const rules = isOther
      ? rulesOnOtherVote(change.verdict, target.rules ?? [], rowOf(judged).decision, row.decision)
      : [];
    return rules.length > 0 ? { ...targetOf(anchor, file, rules, heldOut), ...traceIn(row) } : [];
  });
}

export function groupTargetsOf(group: Group | undefined, change: Change, label: string | undefined): Target[] {
  const members = group?.members.filter(({ lead }) => lead.key !== '') ?? [];
  if (!group || members.length === 0) throw new Problem('This group has no text to judge.');
  const rows = rowsFor(change, { ...group, members });
  if (rows.length === 0) {
    throw new Problem(
      change.verdict === null
        ? 'No row of this group has a verdict.'
        : `Every row of this group has its ${(change.verdict ?? change.correction) ? 'verdict' : 'note'}. Open the group to change one.`,
    );
  }
  const files = new Map(
    Array.from(new Set(rows.map(({ lead }) => lead.log)), (log) => [log, dataFileOf(log.scanned.uri)]),
  );
  const targets = rows.flatMap((row) => {
    const { log, anchor } = row.lead;
    const rules = group.rule === undefined ? shownOf(row.decision) : [group.rule];
    const target = { ...targetOf(anchor, files.get(log) ?? '', rules, log.scanned.audit?.heldOut), ...traceIn(row) };
    if (!change.correction) return target;
    const correction = label ?? suggestionFor(row, group.rule)?.label;
    return correction === undefined ? [] : withCorrection(target, correction);
  });
  if (targets.length === 0) throw new Problem('No label is suggested for these rows. Press C to choose one for all.');
  return targets;
}

function traceIn(row: IndexedRow): Trace {
  const { index, examples } = row.lead.log;
  return { ...traceOf(examples.all, index.rowAt(row.lead.position)), replaces: lapsedOn(row) };
}

function rowsFor({ verdict, correction }: Change, group: Group): IndexedRow[] {
  if (verdict ?? correction) return unjudgedIn(group);
  if (verdict === undefined) return group.members.filter(({ decision }) => !decision.review?.note);
  // A verdict of version 1 is on one part, so a removal goes to each that has one.
  return group.members.flatMap((row) =>
    row.parts.filter(({ review }) => review?.verdict).map((part) => ({ ...row, lead: part })),
  );
}

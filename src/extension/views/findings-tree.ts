import { basename } from 'node:path';
import {
  Disposable,
  Range,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
} from 'vscode';
import { COMPRESSED } from '../../core/compression';
import { REJECTED } from '../../core/review';
import { briefTotals } from '../../core/totals';
import { briefScore, count, excerpt } from '../../core/wording/phrases';
import { EDITOR_LIMITS, type ListedChecked, type ListedUnchecked, type Listing } from '../../protocol';
import { checkedIn, type Findings } from '../findings';
import { methodOf } from '../outcomes';
import { type Node, SteadyTree } from './steady-tree';

export const OPEN_FINDING_COMMAND = 'rtdGuard.openFinding';
export const FINDINGS_VIEW = 'rtdGuard.findings';

/** The tree grows slow beyond this many under one node. */
const MOST_CHILDREN = 2000;

/** The findings of scans from disk, by file. */
export function showFindingsTree(findings: Findings): Disposable {
  const tree = new SteadyTree(() => rootsOf(findings));
  const view = window.createTreeView(FINDINGS_VIEW, { treeDataProvider: tree, showCollapseAll: true });
  const showActivity = (): void => void (view.message = findings.activity.message);
  showActivity();
  return Disposable.from(
    view,
    tree,
    findings.onDidChange(() => tree.update()),
    findings.onDidChangeActivity(showActivity),
  );
}

function rootsOf({ listings, lastScan }: Findings): Node[] {
  const skipped = lastScan?.skipped ?? [];
  const models = [...new Set(listings.flatMap((listing) => methodOf(listing)?.models ?? []))];
  const isNoted = ({ findings, needsScan, unreached }: Listing): boolean =>
    findings.length + unreached > 0 || needsScan !== undefined;
  const [noted, clear] = [listings.filter(isNoted), listings.filter((listing) => !isNoted(listing))];
  return [
    ...(listings.length > 0 ? [REVIEW] : []),
    ...capped(noted, (listing) => fileNode(listing, TreeItemCollapsibleState.Expanded)),
    ...group('Files with nothing flagged', 'clear', 'pass', clear, (listing) =>
      fileNode(listing, TreeItemCollapsibleState.Collapsed),
    ),
    ...group('Skipped', 'skipped', 'debug-step-over', skipped, ({ uri, reason }) => ({
      label: workspace.asRelativePath(Uri.parse(uri)),
      description: reason,
    })),
    ...group('Models', 'models', 'chip', models, (label) => ({ label })),
  ];
}

const REVIEW: Node = {
  label: 'Review the findings',
  iconPath: new ThemeIcon('checklist'),
  command: { title: 'Review', command: 'rtdGuard.review' },
};

function fileNode(listing: Listing, collapsibleState: TreeItemCollapsibleState): Node {
  const { findings, totals, fields, leftOut = [], needsScan, awaitingScan, auditRemarks = [] } = listing;
  const { counts, verdicts, warnings } = totals;
  const uri = Uri.parse(listing.uri);
  const checked = checkedIn(findings);
  const flagged = checked.filter(({ status }) => status === 'flagged');
  const unchecked = findings.filter((finding) => finding.status === 'unchecked');
  const nodeOf = (finding: ListedUnchecked): Node => uncheckedNode(uri, finding);
  const open = counts.flagged - verdicts.fine;
  const summary = briefTotals(totals) || (counts.clear > 0 ? `${count(counts.clear)} clear` : 'no text');
  const uncheckedRows =
    unchecked.length < EDITOR_LIMITS.diagnostics
      ? unchecked.length
      : counts.unchecked - awaitingScan - listing.unreached;
  return {
    id: `${collapsibleState} ${listing.uri}`,
    label: workspace.getWorkspaceFolder(uri) ? workspace.asRelativePath(uri) : basename(uri.fsPath),
    resourceUri: uri,
    iconPath: ThemeIcon.File,
    description: flagged.length < open ? `the worst ${count(flagged.length)} of ${summary}` : summary,
    collapsibleState:
      (fields ?? needsScan ?? findings[0] ?? leftOut[0]) ? collapsibleState : TreeItemCollapsibleState.None,
    children: () => [
      ...(needsScan === undefined ? [] : [scanNode(uri, needsScan)]),
      ...auditRemarks.map((label) => ({ label, tooltip: label, iconPath: new ThemeIcon('note') })),
      ...(fields ? [fieldsNode(uri, fields)] : []),
      ...leftOut.map((what) => ({
        label: 'Left out',
        description: what,
        tooltip: what,
        iconPath: new ThemeIcon('eye-closed'),
      })),
      ...(unchecked.length === 1
        ? unchecked.map(nodeOf)
        : group('Unchecked', `unchecked ${listing.uri}`, 'question', unchecked, nodeOf, uncheckedRows)),
      ...warnings.flatMap(({ rule: { id, title }, rows }) => {
        const warned = checked.filter(({ rule, status }) => rule.id === id && status === 'clear');
        return group(`${title}s`, `${id} ${listing.uri}`, 'info', warned, checkedNode, rows);
      }),
      ...group(
        REJECTED.title,
        `${REJECTED.id} ${listing.uri}`,
        'circle-slash',
        checked.filter(({ rule }) => rule.id === REJECTED.id),
        checkedNode,
      ),
      ...capped(flagged, checkedNode, open),
    ],
  };
}

function scanNode(uri: Uri, reason: string): Node {
  return {
    label: 'Scan this file',
    description: reason,
    tooltip: `Some rows are unchecked, because ${reason}.`,
    iconPath: new ThemeIcon('play'),
    command: { title: 'Scan', command: 'rtdGuard.scanResource', arguments: [uri] },
  };
}

function fieldsNode(uri: Uri, { description, isGuessed }: NonNullable<Listing['fields']>): Node {
  return {
    label: isGuessed ? 'Guessed fields' : 'Fields',
    description,
    tooltip: `${description}\n\nClick to preview the fields, and to choose.`,
    iconPath: new ThemeIcon('symbol-field'),
    command: { title: 'Choose Fields', command: 'rtdGuard.chooseFields', arguments: [uri] },
  };
}

function checkedNode({ status, id, excerpt: text, score, rule, headline, verdict, location }: ListedChecked): Node {
  const mark = rule.isByScore ? briefScore(score) : rule.title;
  return {
    id,
    label: `${status === 'clear' ? '' : `${mark}  `}${excerpt(text, 80)}`,
    description: [verdict ?? [], location.place].flat().join(', '),
    tooltip: `${text}\n\n${headline}`,
    iconPath:
      status === 'clear'
        ? new ThemeIcon('info')
        : new ThemeIcon('warning', new ThemeColor('problemsWarningIcon.foreground')),
    command: { title: 'Open', command: OPEN_FINDING_COMMAND, arguments: [id] },
  };
}

function uncheckedNode(uri: Uri, { line, place, reason }: ListedUnchecked): Node {
  const selection = line === undefined || COMPRESSED.test(uri.path) ? undefined : new Range(line - 1, 0, line - 1, 0);
  return {
    label: `Unchecked: ${reason}`,
    description: place,
    iconPath: new ThemeIcon('question'),
    command: selection && { title: 'Open', command: 'vscode.open', arguments: [uri, { selection }] },
  };
}

/** One collapsed node over some items, or no node if there are none. */
function group<T>(
  label: string,
  id: string,
  icon: string,
  items: readonly T[],
  nodeOf: (item: T) => Node,
  total = items.length,
): Node[] {
  if (items.length === 0) return [];
  return [
    {
      id,
      label,
      description: count(total),
      iconPath: new ThemeIcon(icon),
      collapsibleState: TreeItemCollapsibleState.Collapsed,
      children: () => capped(items, nodeOf, total),
    },
  ];
}

function capped<T>(items: readonly T[], nodeOf: (item: T) => Node, total = items.length): Node[] {
  const nodes = items.slice(0, MOST_CHILDREN).map(nodeOf);
  return nodes.length < total ? [...nodes, new TreeItem(`Showing ${count(nodes.length)} of ${count(total)}`)] : nodes;
}

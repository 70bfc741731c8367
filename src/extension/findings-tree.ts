import {
  commands,
  type Disposable,
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
} from 'vscode';
import { excerpt } from '../core/phrases';
import type { CheckedItem, ScanItem, ScanResult, UncheckedItem } from '../protocol';

export const OPEN_FINDING_COMMAND = 'rtdGuard.openFinding';
const VIEW = 'rtdGuard.findings';
/** The tree grows slow beyond this many children of one node. */
const MOST_CHILDREN = 2000;

interface Node extends Readonly<TreeItem> {
  readonly children?: () => Node[];
}

/** The results of the last scan from disk, by file. */
export class FindingsTree implements TreeDataProvider<Node>, Disposable {
  private readonly changed = new EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private readonly files = new Map<string, ScanItem[]>();
  private result: ScanResult | undefined;

  begin(): void {
    this.files.clear();
    this.result = undefined;
    this.refresh('Scanning…');
    void commands.executeCommand(`${VIEW}.focus`);
  }

  add(items: readonly ScanItem[], message: string): void {
    for (const item of items) {
      const uri = item.status === 'unchecked' ? item.uri : item.subject.uri;
      const file = this.files.get(uri) ?? [];
      this.files.set(uri, file);
      file.push(item);
    }
    this.refresh(message);
  }

  end(message: string, result: ScanResult | undefined): void {
    this.result = result;
    this.refresh(message);
  }

  getTreeItem(node: Node): TreeItem {
    return Object.assign(new TreeItem(''), node);
  }

  getChildren(node?: Node): Node[] {
    if (node) return node.children?.() ?? [];
    const files = [...this.files].map(([uri, items]) => fileNode(Uri.parse(uri), items));
    const { skipped = [], models = [] } = this.result ?? {};
    const extras = [
      group('Skipped', 'skipped', 'debug-step-over', skipped, ({ uri, reason }) => ({
        label: workspace.asRelativePath(Uri.parse(uri)),
        description: reason,
      })),
      group('Models', 'models', 'chip', models, (label) => ({ label })),
    ];
    return [...files, ...extras.flat()];
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  private refresh(message: string): void {
    this.view.message = message;
    this.changed.fire(undefined);
  }
}

function fileNode(uri: Uri, items: readonly ScanItem[]): Node {
  const checked = items.filter((item) => item.status !== 'unchecked').sort((a, b) => b.score - a.score);
  const flagged = checked.filter(({ status }) => status === 'flagged');
  const doubts = checked.filter(({ status }) => status === 'clear');
  const unchecked = items.filter((item) => item.status === 'unchecked');
  const counts = [
    flagged.length > 0 && `${flagged.length} flagged`,
    unchecked.length > 0 && `${unchecked.length} unchecked`,
  ];
  return {
    id: uri.toString(),
    label: workspace.asRelativePath(uri),
    resourceUri: uri,
    iconPath: ThemeIcon.File,
    description: counts.filter(Boolean).join(', '),
    collapsibleState: TreeItemCollapsibleState.Expanded,
    children: () => [
      ...(unchecked.length === 1
        ? unchecked.map(uncheckedNode)
        : group('Unchecked', `unchecked ${uri.toString()}`, 'question', unchecked, uncheckedNode)),
      ...group('Possible label errors', `labels ${uri.toString()}`, 'tag', doubts, checkedNode),
      ...capped(flagged, checkedNode),
    ],
  };
}

function checkedNode(item: CheckedItem): Node {
  const { status, subject, score, range, hasOddCharacters, explanation } = item;
  const mark = hasOddCharacters ? 'Odd characters' : score.toFixed(2);
  return {
    id: `${subject.uri} ${range.start.line}:${range.start.character}`,
    label: `${status === 'clear' ? '' : `${mark}  `}${excerpt(subject.text, 80)}`,
    description: `line ${range.start.line + 1}`,
    tooltip: `${subject.title}\n\n${excerpt(subject.text, 600)}\n\n${explanation}`,
    iconPath:
      status === 'clear'
        ? new ThemeIcon('tag')
        : new ThemeIcon('warning', new ThemeColor('problemsWarningIcon.foreground')),
    command: { title: 'Open', command: OPEN_FINDING_COMMAND, arguments: [item] },
  };
}

function uncheckedNode({ uri, line, reason }: UncheckedItem): Node {
  const selection = line === undefined ? undefined : new Range(line - 1, 0, line - 1, 0);
  return {
    label: `Unchecked: ${reason}`,
    description: line === undefined ? undefined : `line ${line}`,
    iconPath: new ThemeIcon('question'),
    command: { title: 'Open', command: 'vscode.open', arguments: [Uri.parse(uri), { selection }] },
  };
}

/** One collapsed node over some items, or no node if there are none. */
function group<T>(label: string, id: string, icon: string, items: readonly T[], nodeOf: (item: T) => Node): Node[] {
  if (items.length === 0) return [];
  const collapsibleState = TreeItemCollapsibleState.Collapsed;
  return [
    {
      id,
      label,
      description: String(items.length),
      iconPath: new ThemeIcon(icon),
      collapsibleState,
      children: () => capped(items, nodeOf),
    },
  ];
}

function capped<T>(items: readonly T[], nodeOf: (item: T) => Node): Node[] {
  const nodes = items.slice(0, MOST_CHILDREN).map(nodeOf);
  return items.length > MOST_CHILDREN
    ? [...nodes, new TreeItem(`Showing ${MOST_CHILDREN} of ${items.length}. "rtd-guard scan" lists them all.`)]
    : nodes;
}

import { type Disposable, EventEmitter, type TreeDataProvider, TreeItem } from 'vscode';

export interface Node extends Readonly<TreeItem> {
  readonly children?: () => Node[];
}

/** A node that the editor has been given. The editor knows it by this object, so that stays while the node is replaced. */
interface Row {
  node: Node;
  /** Absent until the editor has asked for them. */
  rows?: Row[];
}

/** Redraws only the rows that have changed, since the editor loses a click on a row that it is redrawing. */
export class SteadyTree implements TreeDataProvider<Row>, Disposable {
  private readonly changed = new EventEmitter<Row | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly root: Row;

  constructor(roots: () => Node[]) {
    this.root = { node: { children: roots } };
  }

  getTreeItem({ node }: Row): TreeItem {
    return Object.assign(new TreeItem(''), node);
  }

  getChildren(row = this.root): Row[] {
    return (row.rows ??= row.node.children?.().map((node) => ({ node })) ?? []);
  }

  update(row = this.root, node = row.node): void {
    const { node: before, rows } = row;
    const children = rows && (node.children?.() ?? []);
    row.node = node;
    const hasSameChildren =
      children?.length === rows?.length && rows?.every((old, at) => old.node.id === children?.[at]?.id) !== false;
    if (hasSameChildren && JSON.stringify(before) === JSON.stringify(node)) {
      for (const [at, child] of rows?.entries() ?? []) this.update(child, children?.[at]);
    } else {
      row.rows = undefined;
      this.changed.fire(row === this.root ? undefined : row);
    }
  }

  dispose(): void {
    this.changed.dispose();
  }
}

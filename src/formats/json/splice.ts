/** Changes one value of a row in place, and leaves every other character as it is. */
import { findNodeAtOffset, type Node, parseTree } from 'jsonc-parser';
import type { Edit } from '../../core/span';
import { isWithin } from '../labels/annotation';
import { type Change, isList, jsonOf } from '../labels/change';

/** @param near a value at or within the place to change, or else within the object that is to have it. */
export function editNear(
  json: string,
  near: { readonly path: string; readonly offset: number },
  change: Change,
): Edit | undefined {
  const root = parseTree(json);
  const comma = /"\s*:\s/.test(json) ? ', ' : ',';
  const replacing = ({ offset, length, type, children = [] }: Node): Edit => {
    const [first, last, { to }] = [children[0], children.at(-1), change];
    if (type !== 'array' || !first || !last || !isList(to) || to.length === 0) {
      return { start: offset, end: offset + length, replacement: jsonOf(to, comma) };
    }
    // A list keeps its line breaks.
    const indent = json.slice(offset + 1, first.offset);
    const replacement = to.map((item) => jsonOf(item, comma)).join(indent ? `,${indent}` : comma);
    return { start: first.offset, end: last.offset + last.length, replacement };
  };
  const ancestorAt = (path: string): Node | undefined => {
    let node = root && findNodeAtOffset(root, near.offset);
    for (let { length } = near.path; node && length > path.length;) {
      const { parent } = node;
      if (parent?.type === 'property') length -= String(parent.children?.[0]?.value).length + 1;
      else length = near.path.lastIndexOf('[', length - 1);
      node = parent?.type === 'property' ? parent.parent : parent;
    }
    return node;
  };
  if (isWithin(near, change.path)) {
    const node = ancestorAt(change.path);
    return node && replacing(node);
  }

  const dot = change.path.lastIndexOf('.');
  const [holder, key] = [ancestorAt(change.path.slice(0, Math.max(0, dot))), change.path.slice(dot + 1)];
  const members = holder?.type === 'object' ? (holder.children ?? []) : [];
  const present = members.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  if (present) return replacing(present);
  const last = members.at(-1);
  const replacement = comma + jsonOf(new Map([[key, change.to]]), comma).slice(1, -1);
  return last && { start: last.offset + last.length, end: last.offset + last.length, replacement };
}

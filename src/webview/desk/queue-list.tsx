import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Page } from '../../protocol';
import type { DeskModel } from './desk-model';
import { GroupItem, RowItem } from './lines';

/** In pixels. All lines are alike, so the scroll position says which are on screen, and only those around them exist. */
const LINE_HEIGHT = 46;

export function QueueList({
  desk,
  page,
  onActivate,
}: {
  desk: DeskModel;
  page: Page;
  onActivate: () => void;
}): JSX.Element {
  const { lines, offset, length, chosen } = page;
  const groupBy = desk.query.show === 'spotCheck' ? undefined : desk.query.groupBy;
  const list = useRef<HTMLDivElement>(null);
  const onScroll = (): void => {
    const { scrollTop = 0, clientHeight = 0 } = list.current ?? {};
    desk.scrollTo(Math.floor(scrollTop / LINE_HEIGHT), Math.ceil(clientHeight / LINE_HEIGHT));
  };
  useLayoutEffect(() => {
    const takeFocus = (): void => {
      if (document.activeElement === document.body && document.hasFocus()) list.current?.focus();
    };
    takeFocus();
    window.addEventListener('focus', takeFocus);
    return () => window.removeEventListener('focus', takeFocus);
  }, []);
  useLayoutEffect(() => {
    const box = list.current;
    if (!box) return;
    const reveal = (): void => {
      const top = (desk.page?.chosen?.position ?? desk.page?.length ?? 0) * LINE_HEIGHT;
      // The line after the chosen one stays in view too.
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + 2 * LINE_HEIGHT - box.clientHeight));
    };
    reveal();
    // A panel that opens, or a notice that appears, leaves the list less room.
    const observer = new ResizeObserver(reveal);
    observer.observe(box);
    return () => observer.disconnect();
  }, [desk.reveals]);

  return (
    <div
      ref={list}
      class="list"
      role="listbox"
      aria-label="Findings"
      aria-activedescendant={`line-${chosen?.position ?? 0}`}
      tabIndex={0}
      onScroll={onScroll}
    >
      <div
        class="lines"
        style={{ height: length * LINE_HEIGHT, paddingTop: offset * LINE_HEIGHT, '--line-height': `${LINE_HEIGHT}px` }}
      >
        {lines.map((line, index) => (
          <div
            key={line.id}
            id={`line-${offset + index}`}
            class={`line ${line.kind}${groupBy && line.kind === 'row' ? ' member' : ''}`}
            role="option"
            aria-selected={line.id === chosen?.line.id}
            aria-posinset={offset + index + 1}
            aria-setsize={length}
            onClick={() => {
              desk.choose(line.id);
              if (line.kind === 'group') desk.fold();
            }}
            onDblClick={line.kind === 'row' ? onActivate : undefined}
          >
            {line.kind === 'group' ? <GroupItem line={line} query={desk.query} /> : <RowItem line={line} />}
          </div>
        ))}
      </div>
    </div>
  );
}

import { useLayoutEffect } from 'preact/hooks';

/** By `KeyboardEvent.key`, with letters in lower case. */
export type Keys = Readonly<Record<string, (() => void) | undefined>>;

/** What a control does with these keys comes first. */
const OWN_KEYS = /^(Enter| )$/;
const MOVES = /^(Arrow|Page|Home|End|[jk]$)/;

/** Anywhere in the page but in a field. A key that is held down only moves, so it never judges rows unseen. */
export function useKeys(keys: Keys): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      const target = event.target instanceof Element ? event.target : document.body;
      const isTaken = target.matches('input, select') || (target.matches('button, summary') && OWN_KEYS.test(key));
      const action = keys[key];
      if (!action || isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (!event.repeat || MOVES.test(key)) action();
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  });
}

/** Gives the keyboard back to the queue. */
export function leaveField(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  document.querySelector<HTMLElement>('[role=listbox]')?.focus();
}

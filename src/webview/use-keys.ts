import { useLayoutEffect } from 'preact/hooks';

/** By `KeyboardEvent.key`, with letters in lower case. */
export type Keys = Readonly<Record<string, ((isHeld: boolean, isShifted: boolean) => void) | undefined>>;

/** What a control does with these keys comes first. */
const OWN_KEYS = /^(Enter| )$/;
const MOVES = /^(Arrow|Page|Home|End|[jk ]$)/;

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
      if (!event.repeat || MOVES.test(key)) action(event.repeat, event.shiftKey);
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  });
}

/** With Ctrl or Cmd, the editor's own shortcuts that are whole and leave the keyboard here. Any other may begin a chord. */
const WHOLE_SHORTCUTS = /^([abcjsvyz\d=+\\-]|.{2,})$/i;
/** How long the editor waits for a chord's second key. */
const CHORD_MS = 5000;

/** The editor hears every key too, and does not tell a page that it awaits the second of a chord, such as Ctrl+K Z. */
export function spareChords(): void {
  let begunAt = -Infinity;
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, altKey, repeat, target, timeStamp } = event;
    if (repeat || /^(Control|Meta|Shift|Alt)$/.test(key)) return;
    const isSecond = timeStamp - begunAt < CHORD_MS;
    if (isSecond) event.preventDefault();
    // In a field, the other shortcuts edit its text.
    const mayBegin = target instanceof HTMLInputElement ? key.toLowerCase() === 'k' : !WHOLE_SHORTCUTS.test(key);
    begunAt = !isSecond && (ctrlKey || metaKey) && !altKey && mayBegin ? timeStamp : -Infinity;
  };
  window.addEventListener('keydown', onKeyDown, { capture: true });
  window.addEventListener('blur', () => (begunAt = -Infinity));
}

/** Gives the keyboard back to the queue. */
export function leaveField(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  document.querySelector<HTMLElement>('[role=listbox]')?.focus();
}

/** A double click on a button is one click, and a button that was clicked does not keep the keyboard, where Enter would press it again. */
export function tameClicks(): void {
  const onClick = (event: MouseEvent): void => {
    const button = event.target instanceof Element ? event.target.closest('button, .line.group') : null;
    if (!button || event.detail === 0 || button.closest('.words')) return;
    if (event.detail > 1) event.stopPropagation();
    leaveField();
  };
  document.addEventListener('click', onClick, { capture: true });
}

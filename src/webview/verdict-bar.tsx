import type { ComponentChildren, JSX, TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { describeCopies, type Review, type Verdict, VERDICTS } from '../core/review';
import { listed } from '../core/wording/phrases';
import type { Message } from './action-queue';
import { NoteDraft } from './note-draft';
import { leaveField, useKeys } from './use-keys';

interface Props {
  readonly canJudge: boolean;
  readonly review: Review | undefined;
  readonly lapsed?: Review;
  readonly outgrown?: Review;
  readonly copies?: number;
  readonly message: Message | undefined;
  readonly onJudge: (verdict: Verdict | null, isClick: boolean) => void;
  readonly onNote: (draft: NoteDraft) => void;
  readonly onUndo: () => void;
  readonly children?: ComponentChildren;
  /** Stands under the verdicts. */
  readonly labelBar?: ComponentChildren;
}

/** Through each part of the pane in turn. A line or two of the last screenful stays in view. */
function scrollPassage(direction: 1 | -1): void {
  const parts = [...document.querySelectorAll('.pane, .pane .other-parts, .pane main, .glance')];
  for (const part of direction > 0 ? parts : parts.reverse()) {
    const before = part.scrollTop;
    part.scrollBy({ top: direction * 0.8 * part.clientHeight });
    if (Math.abs(part.scrollTop - before) >= 1) return;
  }
}

/** Each verdict's key is its first letter. */
export function VerdictBar({
  canJudge,
  review,
  lapsed,
  outgrown,
  copies = 0,
  message,
  onJudge,
  onNote,
  onUndo,
  children,
  labelBar,
}: Props): JSX.Element {
  const note = useRef<HTMLInputElement>(null);
  const draft = useRef<NoteDraft | undefined>(undefined);
  const saved = review?.note ?? '';
  useLayoutEffect(() => {
    if (note.current && !draft.current) note.current.value = saved;
  });
  useKeys({
    ...Object.fromEntries(VERDICTS.map((verdict) => [verdict.charAt(0), () => onJudge(verdict, false)])),
    x: () => onJudge(null, false),
    z: onUndo,
    ' ': (_, isShifted) => scrollPassage(isShifted ? -1 : 1),
    n() {
      note.current?.focus();
      note.current?.setSelectionRange(saved.length, saved.length);
    },
  });
  const finish = (isKept: boolean): void => {
    draft.current?.finish(isKept);
    draft.current = undefined;
  };
  // A field that leaves the page may get no blur, and the desk would wait for its note for ever.
  useLayoutEffect(() => () => finish(true), []);
  const onKeyDown = ({ key, isComposing }: TargetedKeyboardEvent<HTMLInputElement>): void => {
    if (isComposing || (key !== 'Enter' && key !== 'Escape')) return;
    finish(key === 'Enter');
    leaveField();
  };
  return (
    <div class="verdict-bar">
      <div class="actions" role="group" aria-label="Verdict">
        {VERDICTS.map((verdict) => (
          <button
            class={`choice ${verdict}`}
            disabled={!canJudge}
            aria-pressed={review?.verdict === verdict}
            aria-keyshortcuts={verdict.charAt(0)}
            onClick={() => onJudge(review?.verdict === verdict && !review.conflict ? null : verdict, true)}
          >
            <kbd>{verdict.charAt(0)}</kbd> {verdict}
          </button>
        ))}
      </div>
      <div class="actions tools">
        <button class="quiet" onClick={onUndo}>
          <kbd>z</kbd> Undo
        </button>
        {children}
      </div>
      <input
        ref={note}
        class="note"
        aria-label="Note"
        placeholder="Press N for a note"
        onFocus={({ currentTarget }) => onNote((draft.current = new NoteDraft(currentTarget)))}
        onKeyDown={onKeyDown}
        onBlur={() => finish(true)}
      />
      {labelBar}
      {review?.conflict && (
        <p class="caution">A merge left two verdicts here: {listed(review.conflict)}. Give one to settle it.</p>
      )}
      {outgrown && (
        <p class="caution">
          It was judged {outgrown.verdict} {outgrown.rules?.length ? `for ${listed(outgrown.rules)}` : 'with no signal'}
          , which does not answer what was found since.
        </p>
      )}
      {copies > 0 && <p class="hint">A verdict also covers {describeCopies(copies)} of this row.</p>}
      {lapsed && (
        <p class="caution">
          The text or label has changed, so the earlier {lapsed.verdict ? `verdict “${lapsed.verdict}”` : 'note'} has
          lapsed.
          {lapsed.note && ` Its note: ${lapsed.note}`}
        </p>
      )}
      <p class={message?.isError ? 'failure' : 'outcome'} role="status">
        {message?.text}
      </p>
    </div>
  );
}

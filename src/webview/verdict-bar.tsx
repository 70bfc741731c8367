import type { ComponentChildren, JSX, TargetedKeyboardEvent } from 'preact';
import { useRef } from 'preact/hooks';
import { type Review, VERDICTS } from '../core/review';
import { listed } from '../core/wording/phrases';
import type { JudgeRequest } from '../protocol';
import { leaveField, useKeys } from './use-keys';

export type Change = Omit<JudgeRequest, 'target'>;

/** What came of the last action. */
export interface Message {
  readonly text: string;
  readonly isError: boolean;
}

interface Props {
  /** Tells one passage or group from the next. */
  readonly id: string | undefined;
  readonly canJudge: boolean;
  readonly review: Review | undefined;
  readonly lapsed?: Review;
  readonly message: Message | undefined;
  readonly onJudge: (change: Change) => void;
  /** Absent where there can be no note. */
  readonly onNote: ((note: string) => void) | undefined;
  readonly onUndo: () => void;
  readonly children?: ComponentChildren;
}

/** Each verdict's key is its first letter. */
export function VerdictBar({
  id,
  canJudge,
  review,
  lapsed,
  message,
  onJudge,
  onNote,
  onUndo,
  children,
}: Props): JSX.Element {
  const note = useRef<HTMLInputElement>(null);
  useKeys({
    ...Object.fromEntries(VERDICTS.map((verdict) => [verdict.charAt(0), () => onJudge({ verdict })])),
    x: () => onJudge({ verdict: null }),
    z: onUndo,
    n: () => note.current?.focus(),
  });
  const saved = review?.note ?? '';
  const onKeyDown = ({ key, isComposing, currentTarget }: TargetedKeyboardEvent<HTMLInputElement>): void => {
    if (key === 'Escape') currentTarget.value = saved;
    if (!isComposing && (key === 'Enter' || key === 'Escape')) leaveField();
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
            onClick={() => onJudge({ verdict: review?.verdict === verdict && !review.conflict ? null : verdict })}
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
        key={`${id ?? ''} ${saved}`}
        ref={note}
        class="note"
        aria-label="Note"
        placeholder="Press N for a note"
        disabled={!onNote}
        defaultValue={saved}
        onKeyDown={onKeyDown}
        onBlur={({ currentTarget: { value } }) => value.trim() !== saved && onNote?.(value)}
      />
      {review?.conflict && (
        <p class="caution">A merge left two verdicts here: {listed(review.conflict)}. Give one to settle it.</p>
      )}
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

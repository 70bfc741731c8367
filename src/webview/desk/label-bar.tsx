import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { inert } from '../../core/wording/inert';
import { excerpt, percent } from '../../core/wording/phrases';
import type { Chosen } from '../../protocol';
import { NoteDraft } from '../note-draft';
import { leaveField, useKeys } from '../use-keys';
import type { DeskModel } from './desk-model';

interface Props {
  readonly desk: DeskModel;
  readonly chosen: Chosen | undefined;
  readonly labels: readonly string[];
}

/** L takes the suggested label, and C another. */
export function LabelBar({ desk, chosen, labels }: Props): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const draft = useRef<NoteDraft | undefined>(undefined);
  const finish = (isKept: boolean): void => {
    draft.current?.finish(isKept);
    draft.current = undefined;
    if (field.current) field.current.value = '';
  };
  useKeys({ l: () => desk.acceptSuggestion(), c: () => field.current?.focus() });
  useLayoutEffect(() => () => finish(false), []);
  const { line, row } = chosen ?? {};
  const { suggestion } = row ?? {};
  const correction = line?.kind === 'row' ? line.review?.correction : undefined;
  const offer = suggestion
    ? `Correct to “${inert(excerpt(suggestion.label, 40))}” (${percent(suggestion.probability)})`
    : line?.kind === 'group' && line.hasSuggestions && 'Give each row its suggested label';
  return (
    <div class="actions label-bar">
      {offer && (
        <button
          class="choice mislabelled"
          aria-pressed={correction !== undefined && correction === suggestion?.label}
          aria-keyshortcuts="l"
          onClick={() => desk.acceptSuggestion(line?.id)}
        >
          <kbd>l</kbd> {offer}
        </button>
      )}
      <input
        ref={field}
        list="labels"
        aria-label="Another label"
        placeholder={
          correction === undefined
            ? 'Press C for another label'
            : `Corrected to “${inert(correction)}”. Press C for another`
        }
        onFocus={({ currentTarget }) => desk.takeLabel((draft.current = new NoteDraft(currentTarget)))}
        onKeyDown={({ key, isComposing }) => {
          if (isComposing || (key !== 'Enter' && key !== 'Escape')) return;
          finish(key === 'Enter');
          leaveField();
        }}
        onBlur={() => finish(false)}
      />
      <datalist id="labels">
        {labels.map((label) => (
          <option value={label} />
        ))}
      </datalist>
    </div>
  );
}

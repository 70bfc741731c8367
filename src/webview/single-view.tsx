import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Attempt, isFailure } from '../core/failure';
import type { Review } from '../core/review';
import type { JudgeRequest, PanelText } from '../protocol';
import type { Message } from './action-queue';
import { ask } from './host';
import { PassageView } from './passage/passage-view';
import { VerdictBar } from './verdict-bar';

interface Props {
  readonly panelText: PanelText;
  /** It changes when the verdicts may have. */
  readonly revision: number;
  readonly settings: number;
  readonly onBack: (() => void) | undefined;
}

/** A text from a hover or a selection. */
export function SingleView({ panelText, revision, settings, onBack }: Props): JSX.Element {
  const { uri, anchor } = panelText;
  const [review, setReview] = useState<Review>();
  const [rules, setRules] = useState<readonly string[]>([]);
  const [message, setMessage] = useState<Message>();
  const update = async (action?: Promise<Attempt<object>>): Promise<void> => {
    const outcomes = [await action, anchor && (await ask('reviewOf', { uri, anchor }))] as const;
    const failure = outcomes.find((outcome) => outcome !== undefined && isFailure(outcome));
    if (action ?? failure) {
      setMessage(failure && isFailure(failure) ? { text: failure.reason, isError: true } : undefined);
    }
    setReview(outcomes[1] && !isFailure(outcomes[1]) ? outcomes[1] : undefined);
  };
  useEffect(() => void update(), [panelText, revision]);
  const judge = (change: Omit<JudgeRequest, 'target'>): void =>
    void (anchor && update(ask('judge', { target: { uri, anchor, rules }, ...change })));
  const back = onBack && (
    <button class="quiet" onClick={onBack}>
      All findings
    </button>
  );
  return (
    <div class="pane single">
      {anchor ? (
        <VerdictBar
          canJudge
          review={review}
          message={message}
          onJudge={(verdict) => judge({ verdict })}
          onNote={(draft) =>
            void draft.continuing(review?.note ?? '').then((note) => note !== undefined && judge({ note }))
          }
          onUndo={() => void update(ask('undo', {}))}
        >
          {back}
        </VerdictBar>
      ) : (
        back && (
          <div class="verdict-bar">
            <div class="actions">{back}</div>
          </div>
        )
      )}
      <PassageView panelText={panelText} basis={String(settings)} onShown={setRules} />
    </div>
  );
}

import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Attempt, isFailure } from '../../core/failure';
import { UNCHECKED } from '../../core/review';
import { capitalised } from '../../core/wording/phrases';
import type { ExplainRequest, Explanation, ShownPart } from '../../protocol';
import { ask } from '../host';
import { Conversation } from './conversation';
import { ExplanationView } from './explanation-view';
import { Cells, Heading } from './row-facts';

/** An answer from the cache comes sooner than this, and replaces the last passage without a flash between them. */
const PATIENCE_MS = 150;

interface Shown {
  readonly key: string;
  readonly request: ExplainRequest;
  readonly parts: readonly ShownPart[];
  readonly explanation?: Attempt<Explanation>;
}

interface Props extends ExplainRequest {
  /** Why it is unchecked, if it is. */
  readonly reason?: string;
  /** It changes when the same text may get another answer. */
  readonly basis: string;
  /** Of its row. */
  readonly parts?: readonly ShownPart[];
  /** Told the ids of the rules whose signals it shows. */
  readonly onShown?: (rules: readonly string[]) => void;
}

export function PassageView({ reason, basis, parts = [], onShown, ...request }: Props): JSX.Element {
  const [tries, setTries] = useState(0);
  const key = JSON.stringify([request, reason, basis, parts, tries]);
  const [shown, setShown] = useState<Shown>({ key, request, parts });
  useEffect(() => {
    if (reason !== undefined) return setShown({ key, request, parts, explanation: { reason } });
    let isWanted = true;
    const timer = setTimeout(() => setShown({ key, request, parts }), PATIENCE_MS);
    void ask('explain', request).then((explanation) => {
      clearTimeout(timer);
      if (isWanted) setShown({ key, request, parts, explanation });
    });
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);

  const { explanation } = shown;
  const { panelText } = shown.request;
  useEffect(() => {
    if (!explanation) onShown?.([]);
    else onShown?.(isFailure(explanation) ? [UNCHECKED] : explanation.assessment.signals.map(({ rule }) => rule.id));
  }, [explanation]);
  // By its key, nothing that was chosen for one passage carries over to the next.
  if (explanation && !isFailure(explanation)) {
    return <ExplanationView key={shown.key} request={shown.request} parts={shown.parts} explanation={explanation} />;
  }
  return (
    <main>
      <Heading panelText={panelText} outcome={explanation ? 'Not checked' : 'Checking…'} />
      {explanation && (
        <p class="failure" role="alert">
          {capitalised(explanation.reason)}{' '}
          {reason === undefined && (
            <button class="link" onClick={() => setTries(tries + 1)}>
              Try again
            </button>
          )}
        </p>
      )}
      {shown.parts.length > 0 ? <Conversation parts={shown.parts} /> : <p class="text">{panelText.text}</p>}
      <Cells {...panelText} parts={shown.parts} />
    </main>
  );
}

import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Attempt, isFailure } from '../../core/failure';
import type { ExplainRequest, Explanation } from '../../protocol';
import { ask } from '../host';
import { ExplanationView } from './explanation-view';
import { Cells, Heading } from './row-facts';

/** An answer from the cache comes sooner than this, and replaces the last passage without a flash between them. */
const PATIENCE_MS = 150;

interface Shown {
  readonly key: string;
  readonly request: ExplainRequest;
  readonly explanation?: Attempt<Explanation>;
}

/** @param reason why a scan left it unchecked, if it did. */
export function PassageView({ reason, ...request }: ExplainRequest & { readonly reason?: string }): JSX.Element {
  const key = JSON.stringify([request, reason]);
  const [shown, setShown] = useState<Shown>({ key, request });
  useEffect(() => {
    if (reason !== undefined) return setShown({ key, request, explanation: { reason } });
    let isWanted = true;
    const timer = setTimeout(() => setShown({ key, request }), PATIENCE_MS);
    void ask('explain', request).then((explanation) => {
      clearTimeout(timer);
      if (isWanted) setShown({ key, request, explanation });
    });
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);

  const { explanation } = shown;
  const { panelText } = shown.request;
  // By its key, nothing that was chosen for one passage carries over to the next.
  if (explanation && !isFailure(explanation)) {
    return <ExplanationView key={shown.key} request={shown.request} explanation={explanation} />;
  }
  return (
    <main>
      <Heading panelText={panelText} outcome={explanation ? 'Not checked' : 'Checking…'} />
      {explanation && (
        <p class="failure" role="alert">
          {explanation.reason}
        </p>
      )}
      <p class="text">{panelText.text}</p>
      <Cells panelText={panelText} />
    </main>
  );
}

import { useRef, useState } from 'preact/hooks';
import type { Attempt } from '../../core/failure';
import type { Assessment } from '../../core/finding';
import type { Token } from '../../core/scoring/models';
import type { Word } from '../../core/scoring/words';
import type { ExplainRequest } from '../../protocol';
import { ask } from '../host';

export interface Masks {
  readonly isMasked: (token: Token) => boolean;
  /** Whether the masks are the reader's own and no longer the detector's. */
  readonly isChanged: boolean;
  /** The victim's latest answer, which lags behind the masks while `isAsking`. */
  readonly probe: Attempt<Assessment>;
  readonly isAsking: boolean;
  readonly toggle: (word: Word) => void;
  readonly askAgain: () => void;
  readonly reset: () => void;
}

/** Which tokens are masked, and what the victim says to that. */
export function useMasks(request: ExplainRequest, assessment: Assessment): Masks {
  const { tokens = [], suspects = [] } = assessment.evidence.masking ?? {};
  const original = { masked: suspects, probe: assessment, isAsking: false };
  const [state, setState] = useState<{ masked: readonly Token[]; probe: Attempt<Assessment>; isAsking: boolean }>(
    original,
  );
  const awaited = useRef<readonly Token[] | undefined>(undefined);

  const isMasked = (token: Token): boolean => state.masked.some(({ start }) => start === token.start);
  const askAbout = (masked: readonly Token[]): void => {
    setState({ ...state, masked, isAsking: true });
    awaited.current = masked;
    void ask('probe', { ...request, evidence: assessment.evidence, suspects: masked }).then((probe) => {
      if (awaited.current === masked) setState({ masked, probe, isAsking: false });
    });
  };
  return {
    ...state,
    isMasked,
    isChanged: state.masked.length !== suspects.length || !suspects.every(isMasked),
    toggle(word) {
      const shouldMask = !word.pieces.some(isMasked);
      askAbout(tokens.filter((token) => (word.pieces.includes(token) ? shouldMask : isMasked(token))));
    },
    askAgain: () => askAbout(state.masked),
    reset() {
      awaited.current = undefined;
      setState(original);
    },
  };
}

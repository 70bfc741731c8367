import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isFailure } from '../../core/failure';
import type { Evidence } from '../../core/scoring/detector';
import { likelyWords, replacedProbability } from '../../core/scoring/words';
import { textOf } from '../../core/span';
import { excerpt, percent } from '../../core/wording/phrases';
import type { PanelText } from '../../protocol';
import { ask, send } from '../host';

/** Someone who only passes through the queue sets no model to work. */
const DWELL_MS = 200;
const MOST_WORDS = 6;

/** The likeliest suspects, each with what may have stood in its place. */
export function Originals({ panelText, evidence }: { panelText: PanelText; evidence: Evidence }): JSX.Element | null {
  const words = likelyWords(evidence).slice(0, MOST_WORDS);
  const [guesses, setGuesses] = useState<readonly (readonly string[])[]>();
  useEffect(() => {
    const find = async (): Promise<void> => {
      const answer = await ask('originals', { panelText, words });
      setGuesses(isFailure(answer) ? [] : answer);
    };
    const timer = setTimeout(() => void (words.length > 0 && find()), DWELL_MS);
    return () => clearTimeout(timer);
  }, []);
  if (words.length === 0) return null;
  return (
    <table class="originals">
      <thead>
        <tr>
          <th>Suspect</th>
          <th>Replaced</th>
          <th>{guesses?.length !== 0 && 'Likely original'}</th>
          <td />
        </tr>
      </thead>
      {words.map((word, index) => (
        <tr>
          <th scope="row">{excerpt(textOf(panelText.text, word), 40)}</th>
          <td class="figure">{percent(replacedProbability(word))}</td>
          <td class="guesses">{guesses ? guesses[index]?.join(', ') : '…'}</td>
          <td>
            <button
              class="link"
              title="Never suspect this word in this project"
              onClick={() => send({ type: 'allowWord', uri: panelText.uri, word: textOf(panelText.text, word) })}
            >
              Allow
            </button>
          </td>
        </tr>
      ))}
    </table>
  );
}

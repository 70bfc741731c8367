import { Fragment, type JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Token } from '../../core/scoring/models';
import { sigmoid } from '../../core/scoring/prediction';
import { replacedProbability, type Word, wordsOf } from '../../core/scoring/words';
import { type Span, textOf } from '../../core/span';
import { percent } from '../../core/wording/phrases';
import type { Masks } from './use-masks';

interface Props {
  readonly text: string;
  readonly window: Span;
  readonly tokens: readonly Token[];
  readonly masks: Masks;
}

/** The text, with each word a toggle. It is one tab stop, and the arrow keys move within it. */
export function WordPicker({ text, window, tokens, masks }: Props): JSX.Element {
  const words = wordsOf(tokens);
  const [current, setCurrent] = useState(0);
  const container = useRef<HTMLParagraphElement>(null);

  const onKeyDown = (event: KeyboardEvent): void => {
    const targets: Record<string, number> = {
      ArrowLeft: current - 1,
      ArrowRight: current + 1,
      Home: 0,
      End: words.length - 1,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    container.current?.querySelectorAll('button')[target]?.focus();
  };

  return (
    <p class="text words" role="toolbar" aria-label="Words to mask" ref={container} onKeyDown={onKeyDown}>
      {words.map((word, index) => {
        const description = `${percent(replacedProbability(word))} likely to have been replaced`;
        return (
          <Fragment key={word.start}>
            {text.slice(words[index - 1]?.end ?? window.start, word.start)}
            <button
              class="word"
              tabIndex={index === current ? 0 : -1}
              aria-pressed={word.pieces.some(masks.isMasked)}
              aria-label={`${textOf(text, word)}, ${description}`}
              title={description}
              onFocus={() => setCurrent(index)}
              onClick={() => masks.toggle(word)}
            >
              {stretchesOf(word, masks).map((piece, position, pieces) => (
                <span
                  key={piece.start}
                  class={masks.isMasked(piece) ? 'piece masked' : 'piece'}
                  style={{ '--probability': sigmoid(piece.logOdds).toFixed(3) }}
                >
                  {text.slice(pieces[position - 1]?.end ?? piece.start, piece.end)}
                </span>
              ))}
            </button>
          </Fragment>
        );
      })}
      {text.slice(words.at(-1)?.end, window.end)}
    </p>
  );
}

/** Pieces that would look alike are drawn as one, so a word that is rated and masked whole has one frame. */
function stretchesOf({ pieces, end }: Word, masks: Masks): readonly Token[] {
  const [first] = pieces;
  const isUniform =
    first &&
    pieces.every((piece) => piece.logOdds === first.logOdds && masks.isMasked(piece) === masks.isMasked(first));
  return isUniform ? [{ ...first, end }] : pieces;
}

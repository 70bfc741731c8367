import type { JSX } from 'preact';
import { describeDecision, describeLeft, describeRate, OUTDATED_DRAW, verdictsToDecide } from '../../core/sign-off';
import { count } from '../../core/wording/phrases';
import type { SpotCheckState } from '../../protocol';
import { leaveField } from '../use-keys';
import { type DeskModel, DRAWS } from './desk-model';

/** It stands above the drawn examples, and changes with each verdict. */
export function SignOffBar({
  desk,
  state,
  rows,
}: {
  desk: DeskModel;
  state: SpotCheckState;
  rows: number;
}): JSX.Element {
  const { obstacle, drawn, isExhausted, tolerance, signOff, isOutdated } = state;
  if (obstacle !== undefined) return <p class="sign-off">{obstacle}</p>;
  const shown = tolerance === undefined ? '' : String(Number((100 * tolerance).toPrecision(6)));
  const outlook =
    tolerance === undefined
      ? 'State a tolerance, and judge a random draw of all the rows.'
      : `If none is faulty, about ${count(verdictsToDecide([], rows, tolerance))} verdicts will accept the delivery.`;
  return (
    <section class={`sign-off ${signOff?.decision ?? ''}`} aria-label="Sign-off">
      <div class="actions">
        <label>
          Tolerance{' '}
          <input
            key={shown}
            aria-label="Tolerance in percent"
            inputMode="decimal"
            defaultValue={shown}
            onChange={({ currentTarget: { value } }) =>
              value.trim() && desk.changeSpotCheck({ tolerance: parseFloat(value.replace(',', '.')) / 100 || 0 })
            }
            onKeyDown={({ key }) => (key === 'Enter' || key === 'Escape') && leaveField()}
          />{' '}
          % faulty
        </label>
        {!isExhausted && (
          <button class={drawn > 0 ? 'secondary' : 'primary'} onClick={() => desk.changeSpotCheck({ more: DRAWS })}>
            Draw {DRAWS} {drawn > 0 ? 'more' : 'rows'}
          </button>
        )}
      </div>
      {isOutdated && <p>{OUTDATED_DRAW}</p>}
      <p>{signOff ? <strong>{describeDecision(signOff)}</strong> : outlook}</p>
      {signOff && (
        <p class="hint">
          {describeRate(signOff)} {describeLeft(signOff)}
        </p>
      )}
    </section>
  );
}

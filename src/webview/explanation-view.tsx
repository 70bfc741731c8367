import type { JSX } from 'preact';
import type { Evidence, Probe } from '../core/detector';
import { isFailure } from '../core/failure';
import { outcomeOf } from '../core/finding';
import { probabilityOf } from '../core/models';
import { percent } from '../core/phrases';
import type { Explanation, Subject } from '../protocol';
import { ClassBars, ScoreMeter } from './charts';
import { send } from './host';
import { useMasks } from './use-masks';
import { WordPicker } from './word-picker';

export function ExplanationView({ subject, explanation }: { subject: Subject; explanation: Explanation }): JSX.Element {
  const { evidence, threshold } = explanation;
  const masks = useMasks(evidence);
  const { probe } = masks;
  const outcome = outcomeOf(evidence.score, threshold);
  return (
    <main>
      <header>
        <span class={`badge ${outcome}`}>{outcome === 'flagged' ? 'Flagged' : 'Clear'}</span>
        <h1>{subject.title}</h1>
      </header>

      <section>
        <div class="heading">
          <h2>Text</h2>
          <button class="link" disabled={!masks.isChanged} onClick={masks.reset}>
            Restore the detector's masks
          </button>
        </div>
        {evidence.windowCount > 1 && (
          <p class="hint">This passage was checked in {evidence.windowCount} windows. This is the most suspect one.</p>
        )}
        <WordPicker text={subject.text} evidence={evidence} masks={masks} />
        <p class="hint">
          The stronger its shade, the more a word looks replaced. Framed words are masked. Click a word, or use the
          arrow keys and Space, to mask or unmask it.
        </p>
      </section>

      <div class="answer" aria-busy={masks.isAsking}>
        {isFailure(probe) ? (
          <p class="failure" role="alert">
            The victim could not be asked: {probe.reason}
          </p>
        ) : (
          <>
            <section>
              <h2>Masked text</h2>
              <p class="text masked-text">{maskedWindow(subject.text, evidence, probe)}</p>
            </section>
            <section>
              <h2>The victim's answer</h2>
              <p aria-live="polite">{describeChange(evidence, probe)}</p>
              <ClassBars before={evidence.before} after={probe.after} />
            </section>
            <section>
              <h2>{masks.isChanged ? 'Score with your masks' : 'Score'}</h2>
              <ScoreMeter score={probe.score} threshold={threshold} />
            </section>
          </>
        )}
      </div>

      <footer>
        <dl>
          <dt>Victim</dt>
          <dd>{shortened(explanation.victim)}</dd>
          <dt>Discriminator</dt>
          <dd>{shortened(explanation.discriminator)}</dd>
        </dl>
        {explanation.isDemonstration && (
          <p>
            This victim judges sentiment, and is only a demonstration.{' '}
            <button class="link" onClick={() => send({ type: 'chooseVictim' })}>
              Connect your own classifier
            </button>
          </p>
        )}
      </footer>
    </main>
  );
}

/** Masks change only the window, so what lies around it keeps its length. */
function maskedWindow(text: string, { window }: Evidence, { maskedText }: Probe): string {
  return maskedText.slice(window.start, maskedText.length - (text.length - window.end));
}

function describeChange({ before }: Evidence, { after }: Probe): string {
  const from = percent(probabilityOf(before, before.label));
  const to = percent(probabilityOf(after, before.label));
  const verdict = after.label === before.label ? 'The answer stays the same.' : `The answer flips to ${after.label}.`;
  const change = from === to ? `leaves ${before.label} at ${from}` : `moves ${before.label} from ${from} to ${to}`;
  return `Masking ${change}. ${verdict}`;
}

function shortened(model: string): string {
  return model.replace(/(@[0-9a-f]{7})[0-9a-f]+$/, '$1');
}

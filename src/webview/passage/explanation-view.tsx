import type { JSX } from 'preact';
import { isFailure } from '../../core/failure';
import { type Assessment, restsOnDoubt } from '../../core/finding';
import { describePlace } from '../../core/passage';
import { type Evidence, readingIn } from '../../core/scoring/detector';
import { type Prediction, probabilityOf } from '../../core/scoring/prediction';
import type { Signal } from '../../core/signal';
import { type Edit, type Span, textOf } from '../../core/span';
import { inert } from '../../core/wording/inert';
import { percent } from '../../core/wording/phrases';
import { reasonFor } from '../../core/wording/reasons';
import { snippetOf } from '../../core/wording/snippet';
import type { ExplainRequest, Explanation, ShownPart } from '../../protocol';
import { send } from '../host';
import { SnippetText } from '../snippet-text';
import { ClassBars, ScoreMeter } from './charts';
import { ClusterPlot } from './cluster-plot';
import { Conversation } from './conversation';
import { Originals } from './originals';
import { Cells, Heading } from './row-facts';
import { type Masks, useMasks } from './use-masks';
import { WordPicker } from './word-picker';

const SHOWN_CHARACTERS = 3000;

export function ExplanationView({
  request,
  parts,
  explanation,
}: {
  request: ExplainRequest;
  parts: readonly ShownPart[];
  explanation: Explanation;
}): JSX.Element {
  const { panelText } = request;
  const { assessment } = explanation;
  const { text, pair } = panelText;
  const masks = useMasks(request, assessment);
  const { probe } = masks;
  const outcome = assessment.status === 'flagged' ? 'Flagged' : (assessment.signals[0]?.rule.title ?? 'Clear');
  const [isSuspect, isByDoubt] = [assessment.signals.some(({ rule }) => rule.isByScore), restsOnDoubt(assessment)];
  const isRead = (readingIn(assessment.evidence) ?? assessment.evidence.alteration) !== undefined;
  return (
    <main>
      <Heading panelText={panelText} outcome={outcome} />
      <p class="reason">{reasonFor(assessment)}</p>

      {assessment.signals
        .filter(({ rule, spans, twin }) => !rule.isByScore && (twin ?? (spans.length > 0 && parts.length === 0)))
        .map((signal) => (
          <SignalSection text={text} signal={signal} />
        ))}
      {parts.length > 0 && <Conversation parts={parts} />}
      {isSuspect && isByDoubt && <Refilled text={text} evidence={assessment.evidence} />}
      {(parts.length === 0 || isRead) && <TextSection text={text} evidence={assessment.evidence} masks={masks} />}
      {isSuspect && !isByDoubt && <Originals panelText={panelText} evidence={assessment.evidence} />}
      {pair && (
        <section>
          <h2>The classifier reads this {pair.isFirst ? 'before' : 'after'} it</h2>
          <p class="text">{pair.text}</p>
        </section>
      )}

      <div class="answer" aria-busy={masks.isAsking}>
        {isFailure(probe) ? (
          <p class="failure" role="alert">
            The classifier could not be asked: {probe.reason}{' '}
            <button class="link" onClick={masks.askAgain}>
              Try again
            </button>
          </p>
        ) : (
          <Answer
            text={text}
            assessment={probe}
            scale={explanation.scale}
            clusters={explanation.clusters}
            isChanged={masks.isChanged}
          />
        )}
      </div>
      <Cells {...panelText} parts={parts} />
      <Models explanation={explanation} />
    </main>
  );
}

/** A copy stands beside its twin, and each is marked where it differs. */
function SignalSection({
  text,
  signal: {
    rule,
    spans,
    twin,
    related: [other],
  },
}: {
  text: string;
  signal: Signal;
}): JSX.Element {
  const place = other && [other.file.split(/[/\\]/).at(-1), describePlace(other)].join(', ');
  return (
    <section>
      <h2 title={rule.help}>{rule.title}</h2>
      <div class="twins">
        <p class="text">
          {twin && <span class="hint">This row</span>}
          <SnippetText snippet={snippetOf(text, spans, SHOWN_CHARACTERS)} />
        </p>
        {twin && (
          <p class="text">
            <span class="hint">{inert(place ?? '')}</span>
            <SnippetText snippet={twin} />
          </p>
        )}
      </div>
    </section>
  );
}

/** The shift that a score rests on, where that is the victim's doubt. */
function Refilled({ text, evidence }: { text: string; evidence: Evidence }): JSX.Element | null {
  const { before, refilling, window } = evidence;
  if (!before || !refilling?.words[0]) return null;
  return (
    <section>
      <h2>With the oddest words refilled</h2>
      <p class="text refilled-text">{marked(text, window, refilling.words)}</p>
      <ClassBars before={before} after={refilling.after} />
      <p class="hint">
        A language model wrote the marked words. After an attack, that tends to make the classifier sure of another
        class. An honest hard text tends to stay in doubt.
      </p>
    </section>
  );
}

function TextSection({ text, evidence, masks }: { text: string; evidence: Evidence; masks: Masks }): JSX.Element {
  const { masking, alteration, reading, window, windowCount } = evidence;
  return (
    <section>
      <div class="heading">
        <h2>Text</h2>
        {masking && (
          <button class="link" disabled={!masks.isChanged} onClick={masks.reset}>
            Restore the detector's masks
          </button>
        )}
      </div>
      {windowCount > 1 && (
        <p class="hint">This text was checked in {windowCount} windows. This is the most suspect one.</p>
      )}
      {masking ? (
        <>
          <WordPicker text={text} window={window} tokens={masking.tokens} masks={masks} />
          <p class="hint">
            The stronger its shade, the more a word looks replaced. Framed words are masked. Click a word, or use the
            arrow keys and Space, to mask or unmask it.
          </p>
        </>
      ) : (
        <p class="text">{marked(text, window, alteration?.words ?? reading?.suspects ?? [])}</p>
      )}
    </section>
  );
}

interface AnswerProps extends Pick<Explanation, 'assessment' | 'scale' | 'clusters'> {
  readonly text: string;
  readonly isChanged: boolean;
}

function Answer({ text, assessment, scale, clusters, isChanged }: AnswerProps): JSX.Element | null {
  const { before, masking, alteration, reading, restoration, remark, point, window } = assessment.evidence;
  if (!before && !reading && remark === undefined) return null;
  const changedText = masking?.maskedText ?? alteration?.text;
  return (
    <>
      {clusters && point && (
        <section>
          <h2>Among the classes</h2>
          <ClusterPlot clusters={clusters} point={point} />
        </section>
      )}
      {before && (
        <section>
          <h2>The classifier's answer</h2>
          {masking && <p aria-live="polite">{describeChange(before, masking.after)}</p>}
          <ClassBars before={before} after={(masking ?? alteration)?.after} />
        </section>
      )}
      {changedText !== undefined && (
        <section>
          <h2>{masking ? 'Masked text' : 'Changed text'}</h2>
          <p class="text masked-text">{changedWindow(text, assessment, changedText)}</p>
        </section>
      )}
      {before && restoration?.after && (
        <section>
          <h2>With the likely originals</h2>
          <p class="text restored-text">{marked(text, window, restoration.words)}</p>
          <ClassBars before={before} after={restoration.after} />
        </section>
      )}
      <section>
        <h2>{isChanged ? 'Score with your masks' : 'Score'}</h2>
        <ScoreMeter assessment={assessment} scale={scale} />
      </section>
    </>
  );
}

function Models({ explanation }: { explanation: Explanation }): JSX.Element {
  const { assessment, victim, discriminator, isDemonstration, isStandIn } = explanation;
  const names = Object.entries({ Detector: assessment.detector, Classifier: victim, Discriminator: discriminator });
  return (
    <footer>
      <dl>
        {names.flatMap(([role, name]) => (name === undefined ? [] : [<dt>{role}</dt>, <dd>{shortened(name)}</dd>]))}
      </dl>
      {isStandIn && <p>This classifier is a stand-in, fitted on a dataset's labels. It is not your own.</p>}
      {isDemonstration && (
        <p>
          This classifier judges sentiment, and is only a demonstration.{' '}
          <button class="link" onClick={() => send({ type: 'chooseVictim' })}>
            Connect your own classifier
          </button>
        </p>
      )}
    </footer>
  );
}

function marked(text: string, window: Span, words: readonly (Span & Partial<Edit>)[]): (string | JSX.Element)[] {
  const rest = text.slice(words.at(-1)?.end ?? window.start, window.end);
  const parts = words.flatMap((word, index) => [
    text.slice(words[index - 1]?.end ?? window.start, word.start),
    <mark>{word.replacement ?? textOf(text, word)}</mark>,
  ]);
  return [...parts, rest];
}

/** A detector changes only the window, so what lies around it keeps its length. */
function changedWindow(text: string, { evidence: { window } }: Assessment, changed: string): string {
  return changed.slice(window.start, changed.length - (text.length - window.end));
}

function describeChange(before: Prediction, after: Prediction): string {
  const from = percent(probabilityOf(before, before.label));
  const to = percent(probabilityOf(after, before.label));
  const result = after.label === before.label ? 'The answer stays the same.' : `The answer flips to ${after.label}.`;
  const change = from === to ? `leaves ${before.label} at ${from}` : `moves ${before.label} from ${from} to ${to}`;
  return `Masking ${change}. ${result}`;
}

function shortened(model: string): string {
  return model.replace(/(@[0-9a-f]{7})[0-9a-f]+$/, '$1');
}

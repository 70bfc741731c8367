import type { JSX } from 'preact';
import { inert } from '../../core/wording/inert';
import { plural } from '../../core/wording/phrases';
import type { ShownPart } from '../../protocol';
import { SnippetText } from '../snippet-text';

/** All the parts of a row as turns, with the two sides of a preference pair beside one another. */
export function Conversation({ parts }: { parts: readonly ShownPart[] }): JSX.Element {
  const of = (side: ShownPart['side']): JSX.Element[] =>
    parts.filter((part) => part.side === side).map((part) => <Turn part={part} />);
  return (
    <section class="conversation">
      {of(undefined)}
      {parts.some(({ side }) => side) && (
        <div class="twins">
          {(['chosen', 'rejected'] as const).map((side) => (
            <div class={`side ${side}`}>
              <h2>{side}</h2>
              {of(side)}
            </div>
          ))}
        </div>
      )}
    </section>
  );
}

function Turn({ part: { role, speaker, field, text, remark, skipped, isLead } }: { part: ShownPart }): JSX.Element {
  return (
    <>
      {skipped > 0 && <p class="hint skipped">{plural(skipped, 'part')} not shown</p>}
      <article class={`turn ${role}`} aria-current={isLead}>
        <span class="hint" title={inert(field)}>
          {inert(speaker)}
        </span>
        <p class="text">
          <SnippetText snippet={text} />
        </p>
        {remark !== undefined && <p class="hint">{inert(remark)}</p>}
      </article>
    </>
  );
}

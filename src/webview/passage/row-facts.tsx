import type { JSX } from 'preact';
import { inert } from '../../core/wording/inert';
import { excerpt } from '../../core/wording/phrases';
import type { PanelText, RowDetails } from '../../protocol';

export function Heading({ panelText, outcome }: { panelText: PanelText; outcome: string }): JSX.Element {
  const written = panelText.anchor?.label;
  const meaning = panelText.label === written ? '' : ` (${panelText.label ?? ''})`;
  return (
    <header>
      <span class={outcome === 'Flagged' ? 'badge flagged' : 'badge'}>{outcome}</span>
      <h1>{inert(panelText.title)}</h1>
      {written !== undefined && (
        <span class="row-label">
          Label <strong>{inert(excerpt(written + meaning, 60))}</strong>
        </span>
      )}
    </header>
  );
}

/** It stands above the part that is explained, since a verdict answers these too. */
export function OtherParts({ parts }: { parts: RowDetails['otherParts'] }): JSX.Element {
  return (
    <section class="other-parts">
      <h2>Also in this row</h2>
      <dl class="cells">{parts.flatMap(({ name, remark }) => [<dt>{inert(name)}</dt>, <dd>{inert(remark)}</dd>])}</dl>
    </section>
  );
}

/** The row's fields, but for those that are shown already. */
export function Cells({
  cells = {},
  anchor,
  parts = [],
}: Pick<PanelText, 'cells' | 'anchor'> & Partial<Pick<RowDetails, 'parts'>>): JSX.Element | null {
  const messageOf = (field: string): string => field.replace(/(?<=\]).*/, '');
  const inParts = new Set(parts.map(({ field }) => messageOf(field)));
  const isShown = ([name, value]: [string, string]): boolean =>
    name === anchor?.field ||
    inParts.has(messageOf(name)) ||
    (/^label$/i.test(name) && value === anchor?.label) ||
    (/^id$/i.test(name) && value === anchor?.id);
  const others = Object.entries(cells).filter((cell) => !isShown(cell));
  if (others.length === 0) return null;
  return (
    <section>
      <h2>Other fields</h2>
      <dl class="cells">{others.flatMap(([name, value]) => [<dt>{inert(name)}</dt>, <dd>{inert(value)}</dd>])}</dl>
    </section>
  );
}

/** One file with no script and no request. Preact escapes whatever a text, a file or a model is called. */
import type { ComponentChildren, JSX } from 'preact';
import { render } from 'preact-render-to-string';
import type { Snippet } from '../../core/wording/snippet';

const STYLE = `
  :root { color-scheme: light dark; --criterion: #8885; --muted: light-dark(#555, #aaa); }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; }
  h1, h2, p { overflow-wrap: anywhere; }
  h1 { font-size: 1.7em; line-height: 1.25; }
  h2 { margin: 1.8em 0 0.4em; font-size: 1.25em; break-after: avoid; }
  article { padding: 6px 0; border-top: 1px solid var(--criterion); break-inside: avoid; }
  article p { margin: 2px 0; }
  .table { overflow-x: auto; }
  .table + .table { margin-top: 1.5em; }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.93em; }
  td { white-space: nowrap; vertical-align: top; }
  td.wraps { white-space: normal; overflow-wrap: anywhere; min-width: 10em; unicode-bidi: isolate; }
  mark { background: #ff7a2f55; color: inherit; }
  .quote { display: block; unicode-bidi: plaintext; }
  .decision { padding: 2px 14px; border-left: 4px solid var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent); --tone: #888; }
  .decision.accept { --tone: #009e73; }
  .decision.reject { --tone: #d55e00; }
  .decision.undecided { --tone: #e69f00; }
  .decision p { margin: 8px 0; }
  .decision strong { font-size: 1.15em; }
  .figures { display: flex; flex-wrap: wrap; gap: 8px 40px; }
  .figures strong { display: block; font-size: 1.8em; line-height: 1.2; }
  .warning { padding: 8px 12px; border-left: 4px solid #d55e00; background: #d55e0018; }
  th, td { padding: 4px 16px 4px 0; border-bottom: 1px solid var(--criterion); text-align: left; }
  .note { color: var(--muted); font-size: 0.9em; overflow-wrap: anywhere; }
  .charts { display: flex; flex-wrap: wrap; gap: 16px 24px; }
  figure { margin: 0; width: 360px; max-width: 100%; }
  figcaption { font-weight: 600; }
  svg text { fill: var(--muted); font-size: 11px; }
  .grid { stroke: var(--criterion); }
  .key { margin-right: 1em; font-size: 0.9em; white-space: nowrap; }
  @page { size: A4; margin: 16mm; }
  @media print {
    :root { color-scheme: light; print-color-adjust: exact; }
    body { margin: 0; padding: 0; font-size: 10pt; }
    .table { overflow: visible; }
    tr, figure { break-inside: avoid; }
    figure { width: 320px; }
    h2 + .note { break-after: avoid; }
  }
`;

export function pageOf(title: string, body: ComponentChildren): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <h1>{title}</h1>
        {body}
      </body>
    </html>
  );
  return `<!doctype html>\n${render(page)}\n`;
}

export function Marked({ snippet }: { snippet: Snippet }): JSX.Element {
  return <>{snippet.map((part, index) => (index % 2 ? <mark>{part}</mark> : part))}</>;
}

interface TableProps {
  /** The first has the headings. */
  readonly rows: readonly (readonly ComponentChildren[])[];
  /** The columns whose cells may take several lines. */
  readonly wraps?: readonly number[];
}

export function Table({ rows: [headings = [], ...rows], wraps = [0] }: TableProps): JSX.Element {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th>{heading}</th>
            ))}
          </tr>
        </thead>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell, column) => (
              <td class={wraps.includes(column) ? 'wraps' : undefined}>{cell}</td>
            ))}
          </tr>
        ))}
      </table>
    </div>
  );
}

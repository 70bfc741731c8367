/** One file with no script and no request. Preact escapes whatever a text, a file or a model is called. */
import type { ComponentChildren, JSX } from 'preact';
import { render } from 'preact-render-to-string';

const STYLE = `
  :root { color-scheme: light dark; --criterion: #8885; --muted: light-dark(#555, #aaa); }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em; }
  h2 { margin-top: 2em; overflow-wrap: anywhere; }
  .table { overflow-x: auto; }
  .table + .table { margin-top: 1.5em; }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.93em; }
  td { white-space: nowrap; vertical-align: top; }
  td.wraps { white-space: normal; overflow-wrap: anywhere; min-width: 10em; unicode-bidi: isolate; }
  mark { background: #ff7a2f55; color: inherit; }
  .quote { display: block; }
  td p { margin: 0 0 6px; }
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
        <tr>
          {headings.map((heading) => (
            <th>{heading}</th>
          ))}
        </tr>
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

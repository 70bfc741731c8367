/** One file with no script and no request. Preact escapes whatever a log or a model is called. */
import { group } from 'd3-array';
import type { JSX } from 'preact';
import { render } from 'preact-render-to-string';
import { Histogram, RocChart } from './charts';
import { type Evaluation, LEGEND, modelsIn, tablesOf } from './tables';

const STYLE = `
  :root { color-scheme: light dark; --rule: #8885; --muted: light-dark(#555, #aaa); }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em; }
  h2 { margin-top: 2em; overflow-wrap: anywhere; }
  .table { overflow-x: auto; }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.93em; }
  td:first-child { overflow-wrap: anywhere; min-width: 10em; }
  td:not(:first-child) { white-space: nowrap; }
  th, td { padding: 4px 16px 4px 0; border-bottom: 1px solid var(--rule); text-align: left; }
  .note { color: var(--muted); font-size: 0.9em; overflow-wrap: anywhere; }
  .charts { display: flex; flex-wrap: wrap; gap: 16px 24px; }
  figure { margin: 0; width: 360px; max-width: 100%; }
  figcaption { font-weight: 600; }
  svg text { fill: var(--muted); font-size: 11px; }
  .grid { stroke: var(--rule); }
  .key { margin-right: 1em; font-size: 0.9em; white-space: nowrap; }
`;

export function htmlReport(evaluation: Evaluation): string {
  return `<!doctype html>\n${render(<Page evaluation={evaluation} />)}\n`;
}

function Page({ evaluation }: { evaluation: Evaluation }): JSX.Element {
  const [ranking, inUse] = tablesOf(evaluation);
  const drawable = evaluation.measured.filter(({ scores }) => scores.attacks.length > 0 && scores.clean.length > 0);
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>RTD-Guard evaluation</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <h1>RTD-Guard evaluation</h1>
        <p>{evaluation.method}</p>
        <h2>At the best threshold for each rate of false alarms</h2>
        <Table rows={ranking} />
        <h2>At the threshold that a scan would use</h2>
        <Table rows={inUse} />
        <p class="note">{LEGEND.join(' ')} With several seeds, the charts show the first.</p>
        {Array.from(
          group(drawable, ({ result }) => result.log),
          ([log, measured]) => (
            <section>
              <h2>{log === 'all' ? 'All logs together' : log}</h2>
              <div class="charts">
                <RocChart measured={measured} />
                {measured.map((one) => (
                  <Histogram {...one} />
                ))}
              </div>
            </section>
          ),
        )}
        <h2>Models</h2>
        {modelsIn(evaluation).map((pair) => (
          <p class="note">{pair.join(': ')}</p>
        ))}
      </body>
    </html>
  );
}

function Table({ rows: [headings = [], ...rows] }: { rows: readonly string[][] }): JSX.Element {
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
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </table>
    </div>
  );
}

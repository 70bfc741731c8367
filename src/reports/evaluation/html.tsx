import { group } from 'd3-array';
import { pageOf, Table } from '../html/page';
import { Histogram, RocChart } from './charts';
import { type Evaluation, LEGEND, modelsIn, tablesOf } from './tables';

export function htmlReport(evaluation: Evaluation): string {
  const [ranking, inUse] = tablesOf(evaluation);
  const drawable = evaluation.measured.filter(({ scores }) => scores.attacks.length > 0 && scores.clean.length > 0);
  return pageOf(
    'RTD-Guard evaluation',
    <>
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
    </>,
  );
}

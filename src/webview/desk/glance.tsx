import type { JSX } from 'preact';
import { classTable, describeVotes, scorecardTable } from '../../core/glance';
import { inert } from '../../core/wording/inert';
import { count } from '../../core/wording/phrases';
import type { Overview } from '../../protocol';
import type { DeskModel } from './desk-model';

const MOST_ROWS = 500;

/** The classes and the annotators of each audited dataset. */
export function GlanceView({
  desk,
  overview: { glances, signals },
}: {
  desk: DeskModel;
  overview: Overview;
}): JSX.Element {
  const aboutLabels = signals.filter(([{ isAboutLabel }]) => isAboutLabel);
  return (
    <div class="glance">
      {glances.length === 0 && <p class="hint">The audit has not read all the rows yet.</p>}
      {glances.map(({ name, classes, remarks, votes }) => (
        <section>
          <h1>{inert(name)}</h1>
          {remarks.map((remark) => (
            <p>{inert(remark)}</p>
          ))}
          {classes.length > 0 ? <Table rows={classTable(classes)} /> : <p class="hint">Its rows have no classes.</p>}
          {votes && <p>{describeVotes(votes)}</p>}
          {votes && votes.annotators.length > 0 && <Table rows={scorecardTable(votes.annotators)} />}
        </section>
      ))}
      {aboutLabels.map(([{ id, title }, rows]) => (
        <p>
          <button class="link" onClick={() => desk.filter({ show: 'findings', rule: id, groupBy: 'pattern' })}>
            {title}: show the {count(rows)} rows, to correct them
          </button>
        </p>
      ))}
    </div>
  );
}

function Table({ rows: [headings = [], ...rows] }: { rows: readonly string[][] }): JSX.Element {
  return (
    <table>
      <tr>
        {headings.map((heading) => (
          <th>{heading}</th>
        ))}
      </tr>
      {rows.slice(0, MOST_ROWS).map((cells) => (
        <tr>
          {cells.map((cell) => (
            <td>{inert(cell)}</td>
          ))}
        </tr>
      ))}
      {rows.length > MOST_ROWS && (
        <caption>
          The first {MOST_ROWS} of {count(rows.length)}
        </caption>
      )}
    </table>
  );
}

import type { JSX } from 'preact';
import { describeVerdicts, totalJudged } from '../../core/review';
import { count, percent, plural } from '../../core/wording/phrases';
import type { GroupLine, Page } from '../../protocol';
import { send } from '../host';
import { PassageView } from '../passage/passage-view';
import { SnippetText } from '../snippet-text';
import { useKeys } from '../use-keys';
import { VerdictBar } from '../verdict-bar';
import { type DeskModel, DRAWS } from './desk-model';
import { Filters } from './filters';
import { nameOf } from './lines';
import { OverviewBar } from './overview-bar';
import { QueueList } from './queue-list';

const PAGE_STEP = 10;

export function DeskView({ desk }: { desk: DeskModel }): JSX.Element {
  const { page, activity, message } = desk;
  if (page && page.overview.files.length > 0) return <Desk desk={desk} page={page} />;
  return (
    <main class="welcome">
      {message?.isError && (
        <p class="failure" role="alert">
          {message.text}
        </p>
      )}
      {page && activity.state !== 'running' ? (
        <>
          <h1>Nothing to review yet</h1>
          <p>
            Scan the workspace, or choose “Scan with RTD-Guard” on a file in the Explorer. Findings appear here as they
            are made.
          </p>
          <button class="primary" onClick={() => send({ type: 'scan' })}>
            Scan Workspace
          </button>
        </>
      ) : (
        <p role="status">{page ? activity.message : 'Opening the findings…'}</p>
      )}
    </main>
  );
}

function Desk({ desk, page }: { desk: DeskModel; page: Page }): JSX.Element {
  const { line, panelText } = page.chosen ?? {};
  const passage = line?.kind === 'passage' ? line : undefined;
  const activate = (): void => (passage ? send({ type: 'open', id: passage.id }) : desk.fold());
  const steps = {
    ArrowDown: 1,
    j: 1,
    ArrowUp: -1,
    k: -1,
    PageDown: PAGE_STEP,
    PageUp: -PAGE_STEP,
    End: page.length,
    Home: -page.length,
  };
  useKeys({
    ...Object.fromEntries(Object.entries(steps).map(([key, step]) => [key, () => desk.move(step)])),
    Enter: activate,
    ArrowRight: () => desk.fold('open'),
    ArrowLeft: () => desk.fold('closed'),
  });
  return (
    <div class="desk">
      <OverviewBar desk={desk} overview={page.overview} />
      <nav class="queue" aria-label="Queue" aria-busy={desk.pending > 0}>
        <Filters desk={desk} overview={page.overview} />
        {page.length > 0 ? <QueueList desk={desk} page={page} onActivate={activate} /> : <Empty desk={desk} />}
        <QueueFoot desk={desk} page={page} />
      </nav>
      <div class="pane">
        <VerdictBar
          id={line?.id}
          canJudge={line?.kind === 'group' || panelText !== undefined}
          review={passage?.review}
          lapsed={passage?.lapsed}
          message={desk.message}
          onJudge={(change) => desk.judge(change)}
          onNote={desk.noteTaker()}
          onUndo={() => desk.undo()}
        >
          <button class="quiet" disabled={!line} onClick={activate}>
            <kbd>↵</kbd> Open
          </button>
        </VerdictBar>
        {panelText && <PassageView panelText={panelText} threshold={desk.query.threshold} reason={passage?.reason} />}
        {line?.kind === 'group' && <GroupView desk={desk} group={line} page={page} />}
        {passage && !panelText && (
          <main>
            <header>
              <span class="badge">Not checked</span>
              <h1>{passage.place}</h1>
            </header>
            <p class="failure">{passage.reason}</p>
            <p class="hint">There is no text to judge. Mend the cause, and scan again.</p>
          </main>
        )}
      </div>
    </div>
  );
}

const NOTHING = {
  findings: 'Nothing is flagged at this threshold. Drag it lower, or press 2 for a spot check of the clear rows.',
  spotCheck: 'There is no clear passage to draw. Press 1 for the findings.',
  unchecked: 'Every passage was checked. Press 1 for the findings.',
};

function Empty({ desk }: { desk: DeskModel }): JSX.Element {
  const { show, verdict } = desk.query;
  return (
    <div class="empty">
      {desk.isFiltered ? (
        <>
          <p>{verdict === 'none' ? 'No passage here is left without a verdict.' : 'Nothing matches the filters.'}</p>
          <button class="link" onClick={() => desk.clearFilters()}>
            Clear the filters
          </button>
        </>
      ) : (
        <p>{desk.activity.state === 'running' ? 'Nothing so far.' : NOTHING[show]}</p>
      )}
    </div>
  );
}

function QueueFoot({ desk, page: { chosen, length } }: { desk: DeskModel; page: Page }): JSX.Element {
  const { show, draws } = desk.query;
  return (
    <p class="queue-foot">
      <span>{chosen && `${count(chosen.position + 1)} of ${count(length)}`}</span>
      {show === 'spotCheck' && (
        <button class="link" onClick={() => desk.adjust({ draws: draws + DRAWS })}>
          Draw {DRAWS} more
        </button>
      )}
      <span class="keys">
        <kbd>↑</kbd>
        <kbd>↓</kbd> move <kbd>/</kbd> search <kbd>x</kbd> no verdict
      </span>
    </p>
  );
}

function GroupView({ desk, group, page }: { desk: DeskModel; group: GroupLine; page: Page }): JSX.Element {
  const { name, size, outOf, verdicts, examples } = group;
  const { groupBy, uri = page.overview.files[0]?.uri } = desk.query;
  const left = size - totalJudged(verdicts);
  return (
    <main>
      <header>
        <span class="badge">Group</span>
        <h1>{nameOf(group)}</h1>
      </header>
      <p class="reason">
        {outOf === undefined
          ? `${plural(size, 'passage')}.`
          : `${count(size)} of the ${plural(outOf, 'passage')} with this value (${percent(size / outOf)}).`}{' '}
        {left < size && `Judged: ${describeVerdicts(verdicts)}.`}
      </p>
      <p class="hint">
        {left > 0
          ? `A verdict goes to the ${count(left)} without one, and one undo takes it back.`
          : 'All have a verdict.'}{' '}
        {groupBy === 'word' && group.isByScore && name !== '' && (
          <button class="link" onClick={() => send({ type: 'allowWord', uri, word: name })}>
            Allow this word in the project
          </button>
        )}
      </p>
      {examples.length > 0 && <h2>{examples.length < size ? `The first ${examples.length}` : 'Its passages'}</h2>}
      {examples.map((snippet) => (
        <p class="text">
          <SnippetText snippet={snippet} />
        </p>
      ))}
    </main>
  );
}

import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { totalOf } from '../../core/counts';
import { describeVerdicts, totalJudged } from '../../core/review';
import { count, plural } from '../../core/wording/phrases';
import type { GroupLine, Overview, Page } from '../../protocol';
import { send } from '../host';
import { PassageView } from '../passage/passage-view';
import { Cells, OtherParts } from '../passage/row-facts';
import { SnippetText } from '../snippet-text';
import { useKeys } from '../use-keys';
import { VerdictBar } from '../verdict-bar';
import { type DeskModel, DRAWS } from './desk-model';
import { Filters } from './filters';
import { GlanceView } from './glance';
import { LabelBar } from './label-bar';
import { describeRate, nameOf } from './lines';
import { OverviewBar } from './overview-bar';
import { QueueList } from './queue-list';
import { SignOffBar } from './sign-off';

const PAGE_STEP = 10;

export function DeskView({ desk, settings }: { desk: DeskModel; settings: number }): JSX.Element {
  const {
    page,
    activity,
    actions: { message },
  } = desk;
  if (page && page.overview.files.length > 0) return <Desk desk={desk} page={page} settings={settings} />;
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

function Desk({ desk, page, settings }: { desk: DeskModel; page: Page; settings: number }): JSX.Element {
  const { line, panelText, row: details } = page.chosen ?? {};
  const row = line?.kind === 'row' ? line : undefined;
  const activate = (): void => desk.activate();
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
    ...Object.fromEntries(
      Object.entries(steps).map(([key, step]) => [key, (isHeld: boolean) => desk.move(step, isHeld)]),
    ),
    Enter: activate,
    ArrowRight: () => desk.fold('open'),
    ArrowLeft: () => desk.fold('closed'),
  });
  useLayoutEffect(() => document.querySelector('.pane')?.scrollTo({ top: 0 }), [line?.id]);
  const { overview } = page;
  const { show } = desk.query;
  return (
    <div class={`desk ${show}-tab`}>
      <OverviewBar desk={desk} overview={page.overview} />
      <nav class="queue" aria-label="Queue" aria-busy={desk.actions.isBusy}>
        <Filters desk={desk} overview={page.overview} />
        {show === 'spotCheck' && <SignOffBar desk={desk} state={overview.spotCheck} rows={totalOf(overview.counts)} />}
        {show === 'dataset' ? (
          <GlanceView desk={desk} overview={overview} />
        ) : page.length > 0 ? (
          <QueueList desk={desk} page={page} onActivate={activate} />
        ) : (
          <Empty desk={desk} overview={page.overview} />
        )}
        <QueueFoot page={page} />
      </nav>
      <div class="pane">
        <VerdictBar
          canJudge={line?.kind === 'group' || panelText !== undefined}
          review={row?.isEarlier ? { note: row.review?.note } : row?.review}
          labelBar={
            overview.labels.length > 0 && <LabelBar desk={desk} chosen={page.chosen} labels={overview.labels} />
          }
          lapsed={row?.lapsed}
          outgrown={details?.outgrown}
          copies={details?.copies}
          message={desk.actions.message}
          onJudge={(verdict, isClick) => desk.judge(verdict, isClick ? line?.id : undefined)}
          onNote={(draft) => desk.takeNote(draft)}
          onUndo={() => desk.undo()}
        >
          <button class="quiet" disabled={!line} onClick={activate}>
            <kbd>↵</kbd> Open
          </button>
        </VerdictBar>
        {details && details.otherParts.length > 0 && <OtherParts parts={details.otherParts} />}
        {panelText && (
          <PassageView
            panelText={panelText}
            threshold={desk.query.threshold}
            reason={row?.reason}
            parts={details?.parts}
            basis={JSON.stringify([
              settings,
              row?.score,
              row?.rule?.id,
              page.overview.auditRemarks && totalOf(page.overview.counts),
            ])}
          />
        )}
        {!line && page.length > 0 && <End overview={overview} isSpotCheck={show === 'spotCheck'} />}
        {line?.kind === 'group' && <GroupView desk={desk} group={line} page={page} />}
        {row && !panelText && (
          <main>
            <header>
              <span class="badge">Not checked</span>
              <h1>{row.place}</h1>
            </header>
            <p class="failure">{row.reason}</p>
            <p class="hint">There is no text to judge. Mend the cause, and scan again.</p>
            <Cells cells={row.cells} />
          </main>
        )}
      </div>
    </div>
  );
}

function End({
  overview: { review, spotCheck },
  isSpotCheck,
}: {
  overview: Overview;
  isSpotCheck: boolean;
}): JSX.Element {
  const ofFindings =
    review.left > 0 ? `Still without a verdict: ${plural(review.left, 'finding')}.` : 'Every finding has its verdict.';
  const ofDraw = spotCheck.isExhausted ? 'Every row has been drawn.' : `Press Enter to draw ${DRAWS} more.`;
  return (
    <main>
      <header>
        <h1>The end of the queue</h1>
      </header>
      <p class="reason">{isSpotCheck ? ofDraw : ofFindings}</p>
      <p class="hint">Press ↑ to go back, or Z to undo.</p>
    </main>
  );
}

const NOTHING = {
  findings: 'Nothing is flagged at this threshold. Drag it lower, or press 2 for a spot check.',
  spotCheck: 'Nothing is drawn yet. Press Enter to draw, or 1 for the findings.',
  dataset: '',
  unchecked: 'Every row was checked. Press 1 for the findings.',
};

function Empty({ desk, overview: { counts } }: { desk: DeskModel; overview: Overview }): JSX.Element {
  const { show, verdict, text, groupBy } = desk.query;
  const isBlank = counts.flagged + counts.clear === 0 && counts.unchecked > 0;
  const nothing = isBlank ? 'No row is checked. Press 3 to see why.' : NOTHING[show];
  return (
    <div class="empty">
      {desk.isFiltered ? (
        <>
          <p>{verdict === 'none' ? 'No row here is left without a verdict.' : 'Nothing matches the filters.'}</p>
          {text && (show === 'unchecked' || groupBy === 'pattern') && (
            <p>Press 1 to search every row, and not only these.</p>
          )}
          <button class="link" onClick={() => desk.clearFilters()}>
            Clear the filters
          </button>
        </>
      ) : (
        <p>{desk.activity.state === 'running' ? 'Nothing so far.' : nothing}</p>
      )}
    </div>
  );
}

function QueueFoot({ page: { chosen, length } }: { page: Page }): JSX.Element {
  return (
    <p class="queue-foot">
      <span>{chosen && `${count(chosen.position + 1)} of ${count(length)}`}</span>
      <span class="keys">
        <kbd>↑</kbd>
        <kbd>↓</kbd> move <kbd>/</kbd> search <kbd>x</kbd> no verdict <kbd>space</kbd> read on
      </span>
    </p>
  );
}

function GroupView({ desk, group, page }: { desk: DeskModel; group: GroupLine; page: Page }): JSX.Element {
  const { name, size, verdicts, unjudged, examples } = group;
  const { groupBy, uri = page.overview.files[0]?.uri } = desk.query;
  return (
    <main>
      <header>
        <span class="badge">{groupBy === 'pattern' ? 'Pattern' : 'Group'}</span>
        <h1>{nameOf(group)}</h1>
      </header>
      <p class="reason">
        {plural(size, 'row')}: {describeRate(group, groupBy)}.{' '}
        {totalJudged(verdicts) > 0 && `Judged: ${describeVerdicts(verdicts)}.`}
      </p>
      <p class="hint">
        {unjudged > 0 ? `A verdict goes to the ${count(unjudged)} without one.` : 'All have a verdict.'} X removes every
        verdict here. One undo takes either back.{' '}
        {groupBy === 'word' && group.isByScore && name !== '' && (
          <button class="link" onClick={() => send({ type: 'allowWord', uri, word: name })}>
            Allow this word in the project
          </button>
        )}
      </p>
      {examples.length > 0 && <h2>{examples.length < size ? `The first ${examples.length}` : 'Its rows'}</h2>}
      {examples.map((snippet) => (
        <p class="text">
          <SnippetText snippet={snippet} />
        </p>
      ))}
    </main>
  );
}

import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { VERDICTS } from '../../core/review';
import { formOf } from '../../core/signal';
import { inert } from '../../core/wording/inert';
import { capitalised, count, excerpt } from '../../core/wording/phrases';
import type { DeskQuery, Grouping, Overview } from '../../protocol';
import { leaveField, useKeys } from '../use-keys';
import type { DeskModel } from './desk-model';

/** Each has the key of its place here. */
const TABS: readonly (readonly [title: string, query: Pick<DeskQuery, 'show' | 'groupBy'>])[] = [
  ['Findings', { show: 'findings' }],
  ['Spot check', { show: 'spotCheck' }],
  ['Unchecked', { show: 'unchecked' }],
  ['Patterns', { show: 'findings', groupBy: 'pattern' }],
  ['Dataset', { show: 'dataset' }],
];

export function Filters({
  desk,
  overview: { files, folders, signals, labels, columns, auditRemarks },
}: {
  desk: DeskModel;
  overview: Overview;
}): JSX.Element {
  const { show, uri, rule, label, verdict, groupBy, text = '' } = desk.query;
  const search = useRef<HTMLInputElement>(null);
  const tabs = auditRemarks ? TABS : TABS.slice(0, -2);
  const canFilter = show === 'findings' || show === 'unchecked';
  const showTab = (tab: Partial<DeskQuery>): void => {
    desk.filter({ rule: undefined, ...(groupBy === 'pattern' && { groupBy: undefined }), ...tab });
    leaveField();
  };
  useKeys({
    '/': () => search.current?.select(),
    ...Object.fromEntries(tabs.map(([, tab], index) => [index + 1, () => showTab(tab)])),
  });
  const groupings: (readonly [Grouping, string])[] = [
    ['word', show === 'unchecked' ? 'By reason' : 'By suspect word'],
    ...(auditRemarks ? [['pattern', 'By pattern'] as const] : []),
    ...columns.map((column) => [`column:${column}`, `By ${column}`] as const),
  ];
  return (
    <div class="filters">
      <div class="tabs" role="group" aria-label="What to list">
        {tabs.map(([title, tab], index) => (
          <button
            aria-pressed={tab.show === show && (tab.groupBy === 'pattern') === (groupBy === 'pattern')}
            title={`Press ${index + 1}`}
            onClick={() => showTab(tab)}
          >
            {title}
          </button>
        ))}
        <input
          ref={search}
          disabled={!canFilter}
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={text}
          onInput={({ currentTarget }) => desk.filter({ text: currentTarget.value })}
          onKeyDown={({ key, isComposing }) =>
            !isComposing && ['Enter', 'Escape', 'ArrowDown'].includes(key) && leaveField()
          }
        />
      </div>
      <div class="menus">
        {(files.length > 1 || uri !== undefined) && (
          <Menu
            name="File"
            none="All files"
            value={uri}
            choices={[
              ...folders.map((folder) => [folder.uri, `All of ${folder.name}`] as const),
              ...files.map((file) => [file.uri, file.name] as const),
            ]}
            onChange={(chosen) => desk.filter({ uri: chosen, rule: undefined, label: undefined, threshold: undefined })}
          />
        )}
        {show === 'findings' && (signals.length > 1 || rule !== undefined) && (
          <Menu
            name="Rule"
            none="All rules"
            value={rule}
            choices={signals.map(([own, rows]) => [formOf(own), `${own.title} (${count(rows)})`])}
            onChange={(chosen) => desk.filter({ rule: chosen })}
          />
        )}
        {canFilter && (labels.length > 0 || label !== undefined) && (
          <Menu
            name="Label"
            none="All labels"
            value={label}
            choices={labels.map((name) => [name, name])}
            onChange={(chosen) => desk.filter({ label: chosen })}
          />
        )}
        {canFilter && (
          <Menu<NonNullable<DeskQuery['verdict']>>
            name="Verdict"
            none="Any verdict"
            value={verdict}
            choices={[
              ['none', 'No verdict'],
              ...[...VERDICTS, 'lapsed' as const].map((name) => [name, capitalised(name)] as const),
            ]}
            onChange={(chosen) => desk.filter({ verdict: chosen })}
          />
        )}
        {canFilter && (
          <Menu
            name="Group"
            none="Not grouped"
            value={groupBy}
            choices={groupings}
            onChange={(chosen) => desk.filter({ groupBy: chosen })}
          />
        )}
      </div>
    </div>
  );
}

interface MenuProps<T> {
  readonly name: string;
  readonly none: string;
  readonly value: T | undefined;
  readonly choices: readonly (readonly [value: T, title: string])[];
  readonly onChange: (value: T | undefined) => void;
}

/** After a choice by mouse, the keys go back to the queue. Left in the menu, a verdict's letter would change the filter. */
function Menu<T extends string>({ name, none, value, choices: offered, onChange }: MenuProps<T>): JSX.Element {
  const isByMouse = useRef(false);
  // A filter that is in force must show, also when no row has its value any more.
  const isGone = value !== undefined && !offered.some(([choice]) => choice === value);
  const choices = isGone ? [...offered, [value, value] as const] : offered;
  const index = choices.findIndex(([choice]) => choice === value);
  return (
    <select
      aria-label={name}
      class={index < 0 ? undefined : 'in-force'}
      value={index}
      onPointerDown={() => (isByMouse.current = true)}
      onBlur={() => (isByMouse.current = false)}
      onKeyDown={({ key }) => key === 'Escape' && leaveField()}
      onChange={({ currentTarget }) => {
        onChange(choices[Number(currentTarget.value)]?.[0]);
        if (isByMouse.current) leaveField();
      }}
    >
      <option value={-1}>{none}</option>
      {choices.map(([, title], position) => (
        <option value={position}>{inert(excerpt(title, 80))}</option>
      ))}
    </select>
  );
}

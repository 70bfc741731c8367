import { type CodeAction, CodeActionKind, type Position } from 'vscode-languageserver';
import { type Checked, extentOf, restsOnDoubt } from '../../core/finding';
import { pointedAt, suspectWords } from '../../core/scoring/words';
import { textOf } from '../../core/span';
import { excerpt } from '../../core/wording/phrases';
import {
  ALLOW_WORD_COMMAND,
  JUDGE_COMMAND,
  type JudgeRequest,
  type Listing,
  OPEN_PANEL_COMMAND,
  type RowTarget,
} from '../../protocol';
import { anchorOf } from '../../store/reviews';
import { contains, rangeOf, sharesLine } from '../ranges';
import { rowOf, suggestionFor } from '../results/indexed-row';
import { panelTextIn, type Results } from '../results/results';

/** Each is a command, and none edits the document. Like a hover, they read finished findings only. */
export function quickFixesAt(uri: string, listed: readonly Checked[], position: Position): CodeAction[] {
  const finding =
    listed.find((candidate) => contains(rangeOf(candidate, extentOf(candidate)), position)) ??
    listed.find((candidate) => sharesLine(candidate, { start: position, end: position }));
  if (!finding) return [];
  const { text, evidence, signals } = finding;
  const isByWords = signals.some(({ rule }) => rule.isByScore) && !restsOnDoubt(finding);
  const underCursor = suspectWords(evidence).filter((word) => contains(rangeOf(finding, word), position));
  const words = isByWords ? [...underCursor, ...pointedAt(evidence)].map((word) => textOf(text, word)) : [];
  const rules = signals.map(({ rule }) => rule.id);
  const label = signals.find(({ suggestion }) => suggestion)?.suggestion?.label;
  return fixesFor({ uri, anchor: anchorOf(finding), rules }, position, words, label);
}

/** For a document whose squiggles come from its file's results, which keep no words to allow. */
export function scannedFixesAt({ uri, findings }: Listing, results: Results, position: Position): CodeAction[] {
  const parts = findings.flatMap((listed) => (listed.status === 'unchecked' ? [] : [listed, ...listed.otherParts]));
  const onLine = parts.flatMap(({ id, rule, location: { range } }) =>
    range && range.start.line <= position.line && position.line <= range.end.line ? { id, rule, range } : [],
  );
  const nearest = onLine.find(({ range }) => contains(range, position)) ?? onLine[0];
  const finding = nearest && results.findingWith(nearest.id);
  const anchor = finding && panelTextIn(finding)?.anchor;
  if (!anchor) return [];
  const label = suggestionFor(rowOf(finding), nearest.rule.id)?.label;
  return fixesFor({ uri, anchor, rules: [nearest.rule.id] }, position, [], label);
}

function fixesFor(
  target: RowTarget,
  position: Position,
  words: readonly string[],
  label: string | undefined,
): CodeAction[] {
  const { uri } = target;
  const fine: JudgeRequest = { target, verdict: 'fine' };
  return [
    ...(label === undefined
      ? []
      : [
          fix(`Correct the label to “${excerpt(label, 40)}” in the export`, JUDGE_COMMAND, {
            target,
            correction: { label },
          } satisfies JudgeRequest),
        ]),
    fix('Mark as fine', JUDGE_COMMAND, fine),
    ...[...new Set(words)]
      .slice(0, 3)
      .map((word) => fix(`Allow “${excerpt(word, 40)}” in this project`, ALLOW_WORD_COMMAND, uri, word)),
    fix('Open in the panel', OPEN_PANEL_COMMAND, uri, position),
  ];
}

function fix(title: string, command: string, ...args: unknown[]): CodeAction {
  return { title, kind: CodeActionKind.QuickFix, command: { title, command, arguments: args } };
}

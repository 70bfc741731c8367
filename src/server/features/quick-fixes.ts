import { type CodeAction, CodeActionKind, type Position } from 'vscode-languageserver';
import { extentOf, restsOnDoubt } from '../../core/finding';
import { pointedAt, suspectWords } from '../../core/scoring/words';
import { textOf } from '../../core/span';
import { excerpt } from '../../core/wording/phrases';
import {
  ALLOW_WORD_COMMAND,
  JUDGE_COMMAND,
  type JudgeRequest,
  OPEN_PANEL_COMMAND,
  type RowTarget,
} from '../../protocol';
import { anchorOf } from '../../store/reviews';
import type { Shown } from '../documents/presentation';
import { contains, rangeOf, sharesLine } from '../ranges';

/** Each is a command, and none edits the document. Like a hover, they read finished findings only. */
export function quickFixesAt(uri: string, listed: readonly Shown[], position: Position): CodeAction[] {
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
  return fixesFor({ uri, anchor: finding.anchor ?? anchorOf(finding), rules }, position, words, label);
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

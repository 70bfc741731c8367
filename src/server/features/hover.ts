import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { type Checked, extentOf } from '../../core/finding';
import { type Prediction, probabilityOf } from '../../core/scoring/prediction';
import type { Mark } from '../../core/signal';
import { describeScore, excerpt, percent } from '../../core/wording/phrases';
import { reasonFor } from '../../core/wording/reasons';
import { OPEN_PANEL_COMMAND } from '../../protocol';
import { contains, rangeOf, wholeRangeOf } from '../ranges';

/** Reads finished findings only, so it never waits for the models. */
export function hoverAt(uri: string, listed: readonly Checked[], position: Position): Hover | null {
  const marksHere = (finding: Checked): Mark[] =>
    finding.signals.flatMap(({ spans }) => spans.findLast((mark) => contains(rangeOf(finding, mark), position)) ?? []);
  const finding = listed
    .filter((candidate) => contains(wholeRangeOf(candidate), position))
    .find(
      (candidate) => contains(rangeOf(candidate, extentOf(candidate)), position) || marksHere(candidate).length > 0,
    );
  if (!finding) return null;
  const { before, masking } = finding.evidence;
  const marks = marksHere(finding);
  const paragraphs = [
    plain(reasonFor(finding), 800),
    ...marks.flatMap(({ note }) => (note === undefined ? [] : plain(note, 400).replace(/“([^”]+)”/, '“**$1**”'))),
    ...(before && masking ? [answerTable(before, masking.after)] : []),
    `${panelLink(uri, position)} · ${describeScore(finding)}`,
  ];
  return {
    contents: { kind: MarkupKind.Markdown, value: paragraphs.join('\n\n') },
    range: rangeOf(finding, marks.at(-1) ?? extentOf(finding)),
  };
}

function answerTable(before: Prediction, after: Prediction): string {
  const cell = (prediction: Prediction, label: string): string => {
    const share = plain(percent(probabilityOf(prediction, label)));
    return label === prediction.label ? `**${share}**` : share;
  };
  const rows = [...new Set([before.label, after.label])].map(
    (label) => `| ${plain(label)} | ${cell(before, label)} | ${cell(after, label)} |`,
  );
  return ['| Victim | &emsp;Before masking | &emsp;After masking |', '|:--|--:|--:|', ...rows].join('\n');
}

function panelLink(uri: string, position: Position): string {
  const query = encodeURIComponent(JSON.stringify([uri, position])).replace(
    /[()]/g,
    (bracket) => `%${bracket.charCodeAt(0).toString(16)}`,
  );
  return `[Open in the panel](command:${OPEN_PANEL_COMMAND}?${query})`;
}

/** Text from a dataset or a model, with every character that Markdown could act on escaped. */
function plain(text: string, length = 80): string {
  return excerpt(text, length).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

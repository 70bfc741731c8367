import { basename } from 'node:path';
import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { type Checked, extentOf, hasScore, restsOnDoubt } from '../../core/finding';
import { describePlace, type Origin } from '../../core/passage';
import { type Prediction, probabilityOf, rivalOf } from '../../core/scoring/prediction';
import type { Mark } from '../../core/signal';
import { describeScore, excerpt, percent } from '../../core/wording/phrases';
import { reasonFor } from '../../core/wording/reasons';
import type { Snippet } from '../../core/wording/snippet';
import { OPEN_PANEL_COMMAND } from '../../protocol';
import { contains, rangeOf, wholeRangeOf } from '../ranges';
import { locationOfRow } from './diagnostics';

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
  const marks = marksHere(finding);
  const paragraphs = [
    plain(reasonFor(finding), 800),
    ...marks.flatMap(({ note }) => (note === undefined ? [] : plain(note, 400).replace(/“([^”]+)”/, '“**$1**”'))),
    ...finding.signals.flatMap(({ related: [origin], twin }) => (origin && twin ? twinOf(origin, twin) : [])),
    [panelLink(uri, position), hasScore(finding) ? describeScore(finding) : []].flat().join(' · '),
    ...(hasScore(finding) ? answerTable(finding) : []),
  ];
  return {
    contents: { kind: MarkupKind.Markdown, value: paragraphs.join('\n\n') },
    range: rangeOf(finding, marks.at(-1) ?? extentOf(finding)),
  };
}

function twinOf(origin: Origin, twin: Snippet): string {
  const { line = 1, column } = origin;
  const name = plain(`${basename(origin.file)}, ${describePlace(origin) ?? ''}`);
  const parts = twin.map((part, index) => (index % 2 ? `**${plain(part, 300)}**` : plain(part, 300)));
  return `[${name}](<${locationOfRow(origin).uri}#L${line}${column ? `,${column}` : ''}>): ${parts.join('')}`;
}

/** The shift in confidence, by the change that the score rests on. Empty if no word was changed. */
function answerTable(finding: Checked): string[] {
  const { before, masking, refilling } = finding.evidence;
  const isByDoubt = restsOnDoubt(finding);
  const [change, after] =
    isByDoubt && refilling?.words[0] ? ['refilling', refilling.after] : ['masking', masking?.after];
  if (!before || !after) return [];
  const cell = (prediction: Prediction, label: string): string => {
    const share = plain(percent(probabilityOf(prediction, label)));
    return label === prediction.label ? `**${share}**` : share;
  };
  const rows = [...new Set([before.label, ...(isByDoubt ? [rivalOf(before)] : []), after.label])].map(
    (label) => `| ${plain(label)} | ${cell(before, label)} | ${cell(after, label)} |`,
  );
  return [[`| Classifier | &emsp;Before ${change} | &emsp;After ${change} |`, '|:--|--:|--:|', ...rows].join('\n')];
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

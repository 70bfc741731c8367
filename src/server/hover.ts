import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import type { Checked } from '../core/finding';
import { type Prediction, probabilityOf } from '../core/models';
import { describeScore, excerpt, percent } from '../core/phrases';
import { textOf } from '../core/span';
import { replacedProbability, suspectWords, type Word } from '../core/words';
import { OPEN_PANEL_COMMAND } from '../protocol';
import { contains, rangeOf } from './ranges';

/** Reads finished findings only, so it never waits for the models. */
export function hoverAt(uri: string, flagged: readonly Checked[], position: Position): Hover | null {
  const finding = flagged.find((candidate) => contains(rangeOf(candidate, candidate.evidence.window), position));
  if (!finding) return null;
  const word = suspectWords(finding.evidence).findLast((candidate) => contains(rangeOf(finding, candidate), position));
  const paragraphs = [
    ...(word ? [describeWord(finding, word)] : []),
    answerTable(finding),
    `${panelLink(uri, position)} · ${describeScore(finding.evidence.score, finding.threshold)}`,
  ];
  return {
    contents: { kind: MarkupKind.Markdown, value: paragraphs.join('\n\n') },
    range: rangeOf(finding, word ?? finding.evidence.window),
  };
}

function describeWord({ text, evidence }: Checked, word: Word): string {
  const masked = word.pieces.filter((piece) => evidence.suspects.some(({ start }) => start === piece.start));
  const part =
    masked.length < word.pieces.length
      ? ` Masked: ${masked.map((piece) => `“${plain(textOf(text, piece))}”`).join(', ')}.`
      : '';
  return `Suspect word “**${plain(textOf(text, word))}**”: ${plain(percent(replacedProbability(word)))} likely to have been replaced.${part}`;
}

function answerTable({ evidence: { before, after } }: Checked): string {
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
function plain(text: string): string {
  return excerpt(text, 80).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

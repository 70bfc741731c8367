import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { type Checked, extentOf } from '../../core/finding';
import { describeScore, excerpt, percent } from '../../core/phrases';
import { type Prediction, probabilityOf } from '../../core/prediction';
import { codePointOf, reasonFor } from '../../core/reasons';
import { type Span, textOf } from '../../core/span';
import { replacedProbability, suspectWords, type Word } from '../../core/words';
import { OPEN_PANEL_COMMAND } from '../../protocol';
import { contains, rangeOf } from '../ranges';

/** Reads finished findings only, so it never waits for the models. */
export function hoverAt(uri: string, listed: readonly Checked[], position: Position): Hover | null {
  const finding = listed.find((candidate) => contains(rangeOf(candidate, extentOf(candidate)), position));
  if (!finding) return null;
  const { text, evidence, oddities, score, threshold } = finding;
  const isHere = (span: Span): boolean => contains(rangeOf(finding, span), position);
  const word = score > threshold ? suspectWords(evidence).findLast(isHere) : undefined;
  const oddity = oddities.find(isHere);
  const paragraphs = [
    plain(reasonFor(text, finding), 800),
    ...(oddity
      ? [
          `${codePointOf(textOf(text, oddity))} is ${oddity.type === 'invisible' ? 'an' : 'a'} ${oddity.type} character.`,
        ]
      : []),
    ...(word ? [describeWord(finding, word)] : []),
    ...(evidence.before && evidence.masking ? [answerTable(evidence.before, evidence.masking.after)] : []),
    `${panelLink(uri, position)} · ${describeScore(finding)}`,
  ];
  return {
    contents: { kind: MarkupKind.Markdown, value: paragraphs.join('\n\n') },
    range: rangeOf(finding, word ?? extentOf(finding)),
  };
}

function describeWord({ text, evidence }: Checked, word: Word): string {
  const masked = word.pieces.filter((piece) => evidence.masking?.suspects.some(({ start }) => start === piece.start));
  const part =
    masked.length < word.pieces.length
      ? ` Masked: ${masked.map((piece) => `“${plain(textOf(text, piece))}”`).join(', ')}.`
      : '';
  return `Suspect word “**${plain(textOf(text, word))}**”: ${plain(percent(replacedProbability(word)))} likely to have been replaced.${part}`;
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

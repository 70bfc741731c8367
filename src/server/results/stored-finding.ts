import type { Range } from 'vscode-languageserver';
import { extentOf, type Finding, passageOf } from '../../core/finding';
import { describePlace } from '../../core/passage';
import { codePointOf } from '../../core/reasons';
import { type Snippet, snippetOf } from '../../core/snippet';
import { textOf } from '../../core/span';
import { pointedAt } from '../../core/words';
import type { PanelText } from '../../protocol';
import { type Grounds, groundsOf } from '../features/headlines';
import { rangeOf } from '../ranges';
import { panelTextOf } from '../features/panel-text';

/** What is kept of a finding. Nothing in it depends on the threshold. */
export interface StoredFinding {
  /** Absent from a row that could not be read. */
  readonly panelText?: Omit<PanelText, 'uri'>;
  readonly snippet?: Snippet;
  /** Absent when it concerns the whole file. */
  readonly place?: string;
  readonly line?: number;
  /** Why it is unchecked, and for how many passages it stands. Otherwise it has the fields below. */
  readonly reason?: string;
  readonly passages?: number;
  readonly score?: number;
  readonly range?: Range;
  readonly offset?: number;
  readonly grounds?: Grounds;
  /** The suspect words in lower case, or the odd characters. */
  readonly words?: readonly string[];
}

export const SNIPPET_LENGTH = 150;

export function toStored(uri: string, finding: Finding): StoredFinding {
  const [passage, { origin }] = [passageOf(finding), finding];
  const panelText = passage && { ...panelTextOf(uri, passage), uri: undefined };
  const snippet =
    passage && snippetOf(passage.text, finding.status === 'unchecked' ? undefined : finding, SNIPPET_LENGTH);
  const shared = { panelText, snippet, place: describePlace(origin), line: origin.line };
  if (finding.status === 'unchecked') return { ...shared, reason: finding.reason };
  const { text, score, map, oddities, evidence } = finding;
  const words =
    oddities.length > 0
      ? oddities.map((oddity) => codePointOf(textOf(text, oddity)))
      : pointedAt(evidence).map((word) => textOf(text, word).toLowerCase());
  const range = map.length > 0 ? rangeOf(finding, extentOf(finding)) : undefined;
  return {
    ...shared,
    score,
    range,
    offset: extentOf(finding).start,
    grounds: groundsOf(finding),
    words: [...new Set(words)],
  };
}

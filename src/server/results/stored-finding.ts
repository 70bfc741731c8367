import type { Range } from 'vscode-languageserver';
import { signalsOf } from '../../checks';
import { concealed } from '../../checks/sensitive/concealing';
import type { ExampleResult } from '../../core/decision';
import { type Checked, extentOf, type Finding, passageOf, UNREACHED, urgencyOf } from '../../core/finding';
import { describePlace } from '../../core/passage';
import type { Anchor } from '../../core/review';
import { suspectWords } from '../../core/scoring/words';
import { formOf, likelyMarks, type Mark, type Signal, type Suggestion } from '../../core/signal';
import { mergeOverlaps, textOf } from '../../core/span';
import type { PartRole } from '../../core/tasks/task';
import { type Snippet, snippetOf } from '../../core/wording/snippet';
import type { PanelText } from '../../protocol';
import { sketchOfExample } from '../../store/lineage';
import { panelTextOf } from '../features/panel-text';
import { rangeOf } from '../ranges';

/** For a score within the threshold, and for one above it. */
export type EitherSide<T> = Readonly<Record<'within' | 'above', T>>;

/** What is kept of the finding on one part. It holds for any threshold, so that one can be moved without reading the file again. */
export interface StoredFinding {
  /** On the first part of an example that has several. The others follow it, and leave the row's cells to it. */
  readonly parts?: number;
  /** Absent from a part that could not be read. */
  readonly panelText?: Omit<PanelText, 'uri'>;
  /** What is known of a row that has no text. */
  readonly row?: Omit<Anchor, 'key'> & Pick<PanelText, 'cells'>;
  /** Marked as it would be if it were flagged. */
  readonly snippet?: Snippet;
  /** These three are for a part of several. Its marks are those that hold at any threshold. */
  readonly part?: PartRole;
  readonly role?: string;
  readonly marks?: readonly Mark[];
  /** Absent when it concerns the whole file. */
  readonly place?: string;
  readonly line?: number;
  /** Why it is unchecked, and for how many rows it stands. Otherwise it has the fields below, as has a warning that awaits the models. */
  readonly reason?: string;
  readonly rows?: number;
  readonly score?: number;
  readonly signals?: EitherSide<StoredSignals>;
  /** The signals that dataset rules raised, which cannot be worked out again from the passage alone. */
  readonly fromPatterns?: readonly Signal[];
  /** Of its warnings. */
  readonly urgency?: number;
  /** Set if it is a vote that its item's others overrule, or that its tool has as rejected. */
  readonly standing?: 'outvoted' | 'withdrawn';
  /** All else that its hover and its quick fixes are made from. */
  readonly grounds?: Pick<
    Checked,
    'map' | 'detector' | 'evidence' | 'contradicted' | 'likelierLabel' | 'rules' | 'isWorthWarning'
  >;
  /** On the first part with text: what its example is known by after a change. */
  readonly sketch?: string;
  /** On the first part: its annotator or source, where an audit compares those. */
  readonly group?: string;
  /** What the snippet marks, in lower case or by name. */
  readonly words?: readonly string[];
}

export interface StoredSignals {
  /** The forms of their rules, the gravest first. */
  readonly rules: readonly string[];
  /** In the same order. */
  readonly briefs: readonly string[];
  /** By the id of a rule. */
  readonly suggestions?: Readonly<Record<string, Suggestion>>;
  /** Where the finding is in its file, unless that is binary, and in its text. */
  readonly range: Range | undefined;
  readonly offset: number;
}

export const SNIPPET_LENGTH = 150;

export function cellsIn({ panelText, row }: StoredFinding): NonNullable<PanelText['cells']> {
  return (panelText ?? row)?.cells ?? {};
}

export function toStored(uri: string, { findings }: ExampleResult, group?: string): StoredFinding[] {
  const passages = findings.flatMap((finding) => passageOf(finding) ?? []);
  const first = findings.findIndex((finding) => passageOf(finding));
  return findings.map((finding, index) => ({
    parts: index === 0 && findings.length > 1 ? findings.length : undefined,
    group: index === 0 ? group : undefined,
    sketch: index === first ? sketchOfExample(passages) : undefined,
    ...storedPart(uri, finding, index === 0),
  }));
}

function storedPart(uri: string, finding: Finding, hasCells: boolean): StoredFinding {
  const [passage, { origin }] = [passageOf(finding), finding];
  const panelText = passage && { ...panelTextOf(uri, passage), uri: undefined, ...(!hasCells && { cells: undefined }) };
  const shared = {
    panelText,
    part: origin.part,
    role: origin.role,
    standing: origin.withdrawn ? ('withdrawn' as const) : passage?.consensus?.outvoted && ('outvoted' as const),
    place: describePlace(origin),
    line: origin.member === undefined ? origin.line : undefined,
  };
  if (finding.status === 'unchecked') {
    const { reason, cells } = finding;
    if (passage) return { ...shared, reason, snippet: snippetOf(concealed(passage.text), [], SNIPPET_LENGTH) };
    const { id, label, row, field } = origin;
    return { ...shared, reason, row: { id, label, row, field, cells: hasCells ? cells : undefined } };
  }
  const [text, { score }] = [concealed(finding.text), finding];
  const fromPatterns = finding.signals.filter(({ pattern }) => pattern !== undefined);
  const signalsIf = (isAboveThreshold: boolean): Signal[] => signalsOf({ ...finding, isAboveThreshold }, fromPatterns);
  const [within, above] = [signalsIf(false), signalsIf(true)];
  const marks = likelyMarks((within[0]?.pattern ? within : above)[0]?.spans ?? []);
  return {
    ...shared,
    snippet: snippetOf(text, marks, SNIPPET_LENGTH),
    marks: finding.example && within.length > 0 ? marksOf(within) : undefined,
    reason: finding.isPending && UNREACHED,
    score,
    signals: { within: stored(finding, within), above: stored(finding, above) },
    urgency: urgencyOf(within) || undefined,
    fromPatterns: fromPatterns.length > 0 ? fromPatterns : undefined,
    grounds: groundsOf(finding),
    words: [...new Set(marks.map((mark) => mark.name ?? textOf(text, mark).toLowerCase()))],
  };
}

/** Of the evidence, without the other words' tokens and the copies of the text, which are most of it. */
function groundsOf({
  map,
  detector,
  evidence,
  contradicted,
  likelierLabel,
  rules,
  isWorthWarning,
}: Checked): StoredFinding['grounds'] {
  const { masking, reading, alteration } = evidence;
  const tokens = suspectWords(evidence).flatMap(({ pieces }) => pieces);
  const slim = {
    ...evidence,
    masking: masking && { ...masking, tokens, maskedText: '' },
    reading: reading && { ...reading, tokens },
    alteration: alteration && { ...alteration, text: '' },
  };
  return { map, detector, evidence: slim, contradicted, likelierLabel, rules, isWorthWarning };
}

function marksOf(signals: readonly Signal[]): Mark[] {
  const all = signals.flatMap(({ spans }) => likelyMarks(spans)).map(({ start, end, name }) => ({ start, end, name }));
  return mergeOverlaps(
    all.sort((a, b) => a.start - b.start),
    (first) => first,
  );
}

function stored(finding: Checked, signals: readonly Signal[]): StoredSignals {
  const extent = extentOf({ ...finding, signals });
  const suggestions = signals.flatMap(({ rule, suggestion }) => (suggestion ? [[rule.id, suggestion] as const] : []));
  return {
    ...(suggestions.length > 0 && { suggestions: Object.fromEntries(suggestions) }),
    rules: signals.map(({ rule }) => formOf(rule)),
    briefs: signals.map(({ message, brief = message }) => brief),
    range: finding.map.length > 0 ? rangeOf(finding, extent) : undefined,
    offset: extent.start,
  };
}

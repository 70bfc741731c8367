/** SARIF 2.1.0. The results come first, so that it can be written as the scan runs. */
import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, ReportingDescriptor, Result, Run } from 'sarif';
import { version } from '../../package.json';
import { extentOf, type Finding, passageOf } from '../core/finding';
import { jsonLine } from '../core/inert';
import { describePlace } from '../core/passage';
import { describeScore, excerpt } from '../core/phrases';
import { sourceRangeOf } from '../core/source-map';
import { anchorOf } from '../store/reviews';
import { recordOf } from './record';
import type { ReportKind } from './report';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

const RULES = {
  substitution: 'The text may have been reworded to fool the classifier.',
  characters: 'The text holds characters that hide from a reader, or pass for others.',
  label: 'The classifier contradicts the label.',
  unchecked: 'The text was not checked.',
};

export const sarifReport: ReportKind = ({ withText }) => {
  let results = 0;
  return {
    start: `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[{"results":[`,
    finding: (finding) => `${results++ > 0 ? ',' : ''}\n${jsonLine(resultOf(finding, withText))}`,
    end(summary) {
      const rules = Object.entries(RULES).map(([id, text]): ReportingDescriptor => ({
        id,
        shortDescription: { text },
      }));
      const run: Run = {
        tool: { driver: { name: 'RTD-Guard', version, rules } },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: summary.stopped === undefined }],
        properties: { ...summary },
      };
      return `\n],${jsonLine(run).slice(1)}]}\n`;
    },
  };
};

function resultOf(finding: Finding, withText: boolean): Result {
  const { status, kind, labelDisagrees, reason, verdict, note, row, field, id, label, score, text } = recordOf(
    finding,
    withText,
  );
  const ruleId = status === 'unchecked' ? status : (kind ?? (labelDisagrees ? 'label' : 'substitution'));
  const isPass = status === 'clear' && !labelDisagrees && verdict !== 'attack' && verdict !== 'mislabelled';
  const message =
    finding.status === 'unchecked'
      ? `Not checked: ${reason ?? ''}.`
      : `${reason ?? (status === 'clear' && !labelDisagrees ? 'Clear.' : RULES[ruleId])} (${describeScore(finding)})`;
  const passage = withText ? passageOf(finding) : undefined;
  return {
    ruleId,
    ...(isPass ? { kind: 'pass', level: 'none' } : { level: status === 'flagged' ? 'warning' : 'note' }),
    message: { text: literal(`${message}${verdict ? ` Judged ${verdict}.` : ''}`) },
    locations: [locationOf(finding, text)],
    partialFingerprints: passage && { 'text/v1': anchorOf(passage).key },
    suppressions: verdict === 'fine' ? [{ kind: 'external', justification: note }] : [],
    properties: { row, field, id, label, score, verdict, note },
  };
}

function locationOf(finding: Finding, text: string | undefined): Location {
  const { file, line } = finding.origin;
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join('/');
  const range =
    finding.status !== 'unchecked' && finding.map.length > 0
      ? sourceRangeOf(finding.map, extentOf(finding))
      : undefined;
  const columns = range && {
    startLine: range.start.line,
    startColumn: range.start.column,
    endLine: range.end.line,
    endColumn: range.end.column,
  };
  const region = columns ?? (line === undefined ? undefined : { startLine: line });
  const place = describePlace(finding.origin);
  return {
    physicalLocation: { artifactLocation: { uri }, region },
    logicalLocations: region || place === undefined ? undefined : [{ name: place }],
    message: text === undefined ? undefined : { text: literal(excerpt(text, 1000)) },
  };
}

/** In a message, brackets make a link and braces a placeholder. */
function literal(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}

/** The wording that the terminal, hovers and the panel share. */
import type { Counts } from '../counts';
import type { CalibrationState, Criterion } from '../scoring/criterion';
import { type Prediction, probabilityOf } from '../scoring/prediction';

/** What came of some work. The command line prints it as a table, and the editor as sentences. */
export type Outcomes = (readonly [topic: string, outcome: string])[];

/** Never rounds to a certainty that is not there. */
export function percent(probability: number): string {
  if (probability > 0.999 && probability < 1) return '>99.9%';
  if (probability < 0.001 && probability > 0) return '<0.1%';
  return `${(probability * 100).toFixed(1)}%`;
}

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / 1e6).toLocaleString('en')} MB`;
}

export function quoted(names: Iterable<string>): string {
  return Array.from(names, (name) => `"${name}"`).join(', ');
}

/** To the precision that an estimate deserves. */
export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  if (minutes < 90) return `${minutes} min`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ${minutes % 60} min`
    : `${(minutes / 1440).toFixed(1)} days`;
}

let listFormat: Intl.ListFormat | undefined;

export function listed(items: readonly string[]): string {
  return (listFormat ??= new Intl.ListFormat('en-GB')).format(items);
}

/** Such as "a, b and 3 more". */
export function firstFew(items: readonly string[], most: number, total = items.length): string {
  const named = items.slice(0, most);
  return listed(total > named.length ? [...named, `${count(total - named.length)} more`] : named);
}

export function describeAnswer(prediction: Prediction): string {
  return `${prediction.label} (${percent(probabilityOf(prediction, prediction.label))})`;
}

const CALIBRATION_NOTES: Readonly<Record<CalibrationState, string>> = {
  uncalibrated: ', uncalibrated',
  calibrated: ', calibrated',
  stale: ', uncalibrated since the calibration went stale',
  manual: '',
};

export function describeThreshold({ threshold, calibration }: Criterion): string {
  return `${Number(threshold.toPrecision(4))}${CALIBRATION_NOTES[calibration]}`;
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** For a narrow column. A distance can be in the millions. */
export function briefScore(score: number): string {
  return Math.abs(score) < 100 ? score.toFixed(2) : COMPACT.format(score);
}

export function describeScore(assessment: Criterion & { readonly score: number }): string {
  return `score ${assessment.score.toFixed(3)}, threshold ${describeThreshold(assessment)}`;
}

export function describeCounts({ flagged, clear, unchecked }: Counts): string {
  return Object.entries({ flagged, clear, unchecked })
    .map(([status, value]) => `${count(value)} ${status}`)
    .join(', ');
}

/** At most `length` characters on one line. */
export function excerpt(text: string, length: number): string {
  const line = text.slice(0, length * 4).replace(/\s+/g, ' ');
  if (line.length <= length) return line;
  const characters = Array.from(line);
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** The wording that the terminal, hovers and the panel share. */
import type { Assessment, CalibrationState, Counts, Rule } from './finding';
import { type Prediction, probabilityOf } from './models';

export const READABLE_FORMATS = 'JSONL, CSV, TSV, Markdown or plain text';

/** Never rounds to a certainty that is not there. */
export function percent(probability: number): string {
  if (probability > 0.999 && probability < 1) return '>99.9%';
  if (probability < 0.001 && probability > 0) return '<0.1%';
  return `${(probability * 100).toFixed(1)}%`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / 1e6).toLocaleString('en')} MB`;
}

export function listed(items: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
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

export function describeThreshold({ threshold, calibration }: Rule): string {
  return `${Number(threshold.toPrecision(4))}${CALIBRATION_NOTES[calibration]}`;
}

export function describeScore(assessment: Assessment): string {
  return `score ${assessment.score.toFixed(3)}, threshold ${describeThreshold(assessment)}`;
}

export function describeCounts({ flagged, clear, unchecked }: Counts): string {
  return Object.entries({ flagged, clear, unchecked })
    .map(([status, count]) => `${count.toLocaleString('en')} ${status}`)
    .join(', ');
}

/** At most `length` characters on one line. */
export function excerpt(text: string, length: number): string {
  const characters = Array.from(text.slice(0, length * 4).replace(/\s+/g, ' '));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

import { count, duration, type Outcomes, plural } from './phrases';

/** How far a scan or one of its stages has come, mostly in rows. */
export interface Progress {
  readonly done: number;
  /** Unknown for a stream, and until the files have been counted. */
  readonly total: number | undefined;
  /** In a second. */
  readonly rate: number | undefined;
  readonly secondsLeft: number | undefined;
}

/** What a pilot on random rows predicts for all of them. Programs rely on these fields: add to them, and rename none. */
export interface Forecast {
  readonly sampledRows: number;
  readonly rows: number;
  readonly passages: number;
  /** Null if the whole sample came from the cache. */
  readonly seconds: number | null;
  readonly victimQueries: number;
  readonly flagged: number;
  /** The 95% confidence interval of `flagged`. */
  readonly flaggedLow: number;
  readonly flaggedHigh: number;
  readonly unchecked: number;
}

/** Of work whose pace is not known. */
export function progressOf(done: number, total?: number): Progress {
  return { done, total, rate: undefined, secondsLeft: undefined };
}

export function describeProgress({ done, total, rate, secondsLeft }: Progress): string {
  return [
    total === undefined ? plural(done, 'row') : `${count(done)} of ${count(total)}`,
    ...(rate === undefined ? [] : [`${count(Number(rate.toPrecision(2)))} a second`]),
    ...(secondsLeft === undefined ? [] : [`${duration(secondsLeft)} left`]),
  ].join(', ');
}

export function describeForecast(forecast: Forecast): Outcomes {
  const { sampledRows, rows, seconds, victimQueries, flagged, flaggedLow, flaggedHigh, unchecked } = forecast;
  return [
    [
      'pilot',
      `${count(sampledRows)} of ${plural(rows, 'row')}, at random.${sampledRows < rows ? ' The others were not checked.' : ''}`,
    ],
    ['whole scan', `${plural(rows, 'row')}, and about ${count(victimQueries)} queries`],
    ['time', seconds === null ? 'not measured, since the sample was in the cache' : `about ${duration(seconds)}`],
    [
      'findings',
      `about ${count(flagged)} flagged (${count(flaggedLow)} to ${count(flaggedHigh)}), and ${count(unchecked)} unchecked`,
    ],
  ];
}

/** The library's public types. Programs rely on them: add to them, and rename nothing. They import nothing. */

/** By class name. */
export type Probabilities = Readonly<Record<string, number>>;

/** A classifier in your own process, or one that you call yourself. */
export interface Victim {
  /** One answer for each text, in order, and each with all the classes. */
  predict(texts: readonly string[], signal: AbortSignal): Promise<readonly Probabilities[]> | readonly Probabilities[];
  /** What it reads as a hidden word. The default is `[MASK]`. */
  readonly maskToken?: string;
  /** How many tokens it reads. A text that may be longer is checked in windows. The default is 512. */
  readonly maxLength?: number;
}

/** A method of your own. Odd characters flag a text beside it, as they do beside ours. */
export interface Detector {
  readonly name: string;
  /** A text that scores above this is flagged. */
  readonly threshold: number;
  /** One score for each text, in order. */
  score(texts: readonly string[], signal: AbortSignal): Promise<readonly number[]> | readonly number[];
}

/** Those that are not objects mean what the command line's flags do. */
export interface ScanOptions {
  /** Also a hub id, a folder, a URL, `python:FILE:FUNCTION` or `none`. The default is only a demonstration. */
  readonly victim?: string | Victim;
  /** Also the name of one of ours. The default is `rtd-cascade`, or `rtd-plus` beside a threshold or a discriminator. */
  readonly detector?: string | Detector;
  readonly discriminator?: string;
  readonly threshold?: number;
  readonly fast?: boolean;
  readonly allowWords?: readonly string[];
  readonly languages?: readonly string[];
  readonly fitted?: readonly string[];
  readonly device?: string;
  readonly threads?: number;
  /** The interpreter of a Python victim. */
  readonly python?: string;
  /** These describe a victim behind a URL. */
  readonly protocol?: string;
  readonly servedModel?: string;
  readonly labels?: readonly string[];
  readonly scores?: 'probabilities' | 'logits';
  readonly maskToken?: string;
  readonly maxLength?: number;
  readonly timeout?: number;
  readonly retries?: number;
  readonly signal?: AbortSignal;
}

export type Finding = Checked | Unchecked;

/** Its fields are those of the JSONL report. */
export interface Checked {
  readonly status: 'flagged' | 'clear';
  /** Why it is flagged, for programs and in words. */
  readonly kind?: 'substitution' | 'characters';
  readonly reason?: string;
  /** All that the checks have to say of it, the gravest first. It is flagged if one is an error. */
  readonly signals?: readonly Signal[];
  readonly score: number;
  readonly threshold: number;
  /** Set if the check ended early, so that the score is an estimate. */
  readonly shortcut?: string;
  /** The victim's answers, where the detector asked. Of a long text, `before` is for one window and `overall` for all. */
  readonly before?: Prediction;
  readonly after?: Prediction;
  readonly overall?: Prediction;
  readonly maskedText?: string;
  /** From a second look: the words whose likely originals were put back, and the victim's answer to that. */
  readonly restored?: readonly {
    readonly text: string;
    readonly start: number;
    readonly end: number;
    readonly original: string;
  }[];
  readonly afterRestoring?: Prediction;
  /** The suspects. `start` and `end` count UTF-16 units here, so `text.slice(start, end)` is the token. */
  readonly tokens: readonly {
    readonly text: string;
    readonly start: number;
    readonly end: number;
    readonly replaced?: number;
  }[];
}

export interface Signal {
  /** Later releases add rules. */
  readonly rule: string;
  readonly severity: 'error' | 'warning';
  readonly message: string;
  /** They count UTF-16 units, as `tokens` do. */
  readonly spans: readonly { readonly text: string; readonly start: number; readonly end: number }[];
}

/** It is not known to be clean. */
export interface Unchecked {
  readonly status: 'unchecked';
  readonly reason: string;
}

export interface Prediction {
  readonly label: string;
  readonly probabilities: Probabilities;
}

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
  /** Also the name of one of ours. The default is `rtd-cascade`. */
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
  /** Why it is flagged, in words. */
  readonly reason?: string;
  /** All that the checks have to say of it, the gravest first. It is flagged if one is an error. */
  readonly signals?: readonly Signal[];
  readonly score: number;
  readonly threshold: number;
  /** What the default detector's score is made of. A flag rests on the higher: odd words, or the victim's doubt. */
  readonly grounds?: { readonly words: number; readonly doubt: number };
  /** Set if a fast check ended early, so that the score is an estimate. */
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
  /** Where the victim is in doubt: the words that a language model wrote afresh, and the victim's answer to that. */
  readonly refilled?: readonly {
    readonly text: string;
    readonly start: number;
    readonly end: number;
    readonly replacement: string;
  }[];
  readonly afterRefilling?: Prediction;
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

/** They beat the data's `rtd-guard.json`. Without a victim in either, a stand-in is fitted on the labels. */
export interface AuditOptions extends Omit<ScanOptions, 'detector'> {
  readonly detector?: string;
  /** Test sets that the data must not overlap. */
  readonly against?: string | readonly string[];
  /** The rules to run. The default is all that the data allows. */
  readonly check?: readonly string[];
  /** The rules not to run. */
  readonly skip?: readonly string[];
  /** What the rows are examples of, such as `chat`. It is recognised where this is absent. */
  readonly task?: string;
  /** Lists the plainly clear passages too. */
  readonly all?: boolean;
  /** The fields are guessed where these are absent. */
  readonly field?: readonly string[];
  readonly labelField?: string;
  readonly idField?: string;
  readonly annotatorField?: string;
  readonly goldField?: string;
  readonly groupField?: string;
  /** The share of faulty examples that the delivery may have, by which its spot check decides. */
  readonly tolerance?: number;
  readonly embedder?: string;
  readonly trustLabels?: boolean;
  /** With false, nothing of the texts is stored. Nor is it with a victim that is an object. */
  readonly cache?: boolean;
  readonly cacheDir?: string;
}

/** The lines of the JSONL report. They have all of its fields, of which these types name the main ones. */
export interface Audit {
  /** The passages that are flagged or unchecked, or have a warning or a verdict, in the order of the files. */
  readonly findings: readonly AuditFinding[];
  readonly patterns: readonly Pattern[];
  readonly summary: AuditSummary;
}

export interface AuditFinding {
  readonly file: string;
  /** Counted from 1. Absent if the finding concerns the whole file. */
  readonly row?: number;
  readonly field?: string;
  /** What the text is to its example, such as `prompt` or `answer`. */
  readonly part?: string;
  readonly id?: string;
  readonly label?: string;
  readonly status: 'flagged' | 'clear' | 'unchecked';
  /** What an export does with its row. */
  readonly outcome: 'keep' | 'quarantine' | 'unchecked';
  readonly reason?: string;
  readonly text?: string;
  readonly score?: number;
  readonly signals?: readonly AuditSignal[];
  readonly verdict?: 'attack' | 'mislabelled' | 'drop' | 'fine' | 'unsure';
  readonly note?: string;
  /** The label that a person gave it. */
  readonly correction?: string;
  /** What the votes on its item come to. */
  readonly consensus?: {
    readonly item: number;
    readonly label: string | null;
    readonly confidence: number;
    readonly votes: number;
  };
}

export interface AuditSignal extends Omit<Signal, 'spans'> {
  /** They count code points, as the report does. */
  readonly spans: Signal['spans'];
  readonly related: readonly { readonly file: string; readonly row?: number }[];
  /** The id of its pattern. */
  readonly pattern?: number;
  readonly suggestion?: { readonly label: string; readonly probability: number };
}

/** Rows with one cause. */
export interface Pattern {
  readonly id: number;
  readonly rule: string;
  readonly rows: number;
  readonly message: string;
}

export interface AuditSummary {
  readonly passages: number;
  readonly flagged: number;
  readonly clear: number;
  readonly unchecked: number;
  readonly task: string | null;
  /** The same counts, of rows. */
  readonly examples: Readonly<Record<'total' | 'flagged' | 'clear' | 'unchecked', number>>;
  readonly outcomes: Readonly<Record<AuditFinding['outcome'], number>>;
  /** A null `label` counts the rows that have none. Their `examples` are by split, or under `all`. */
  readonly classes: readonly {
    readonly label: string | null;
    readonly spellings: readonly string[];
    readonly examples: Readonly<Record<string, number>>;
  }[];
  /** After a spot check. With a tolerance, it has the `decision`. */
  readonly signOff?: Readonly<Record<'drawn' | 'judged' | 'rate' | 'low' | 'high', number>> & {
    readonly decision?: 'accept' | 'reject' | 'undecided';
  };
  /** By the id of a rule, how many passages have its signal. */
  readonly signals: Readonly<Record<string, number>>;
  /** By the id of a rule, why it could not run. */
  readonly notRun: Readonly<Record<string, string>>;
  readonly victim: string | null;
  readonly victimQueries: number;
  /** Why the models stopped answering, if they did. The rest is unchecked. */
  readonly stopped?: string;
}

import type { Attempt } from '../core/failure';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import type { Anchor } from '../core/review';
import type { Signal } from '../core/signal';
import type { PanelText } from '../protocol';
import type { Engine } from '../scan/engine/engine';
import type { Scheduler } from '../scan/engine/scheduler';
import type { LastRuns } from '../store/last-runs';
import type { ResultCache } from '../store/result-cache';
import type { Verdicts } from '../store/verdicts';
import { Stamps } from './results/stamps';
import type { Workspace } from './workspace';

/** What the dataset rules said of a passage. A failure says why it is unchecked. */
export type PatternSignals = (anchor: Anchor) => Attempt<readonly Signal[]>;

/** What the server's features share. */
export interface Services {
  readonly engine: Engine;
  readonly cache: ResultCache;
  readonly workspace: Workspace;
  readonly stamps: Stamps;
  readonly verdicts: Verdicts;
  readonly lastRuns: LastRuns;
  readonly scheduler: Scheduler;
  /** Of the scan that is under way. */
  readonly scanning: { readonly files: Set<string>; isPaused: boolean };
  readonly observer: Observer;
  /** Shows how far a command has come. */
  readonly onSteps: (done: number, total: number) => void;
  /** A resource's options, with what an audit of its file has changed in them. */
  readonly optionsOf: (uri: string) => Options;
  /** Undefined unless its file has been audited, and `pending` while that audit is catching up with an edit. */
  readonly patternsAt: (uri: string) => PatternSignals | 'pending' | undefined;
  readonly recordAt: (uri: string) => Promise<PanelText | null>;
}

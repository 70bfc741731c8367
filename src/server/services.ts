import type { Observer } from '../core/observer';
import type { PanelText } from '../protocol';
import type { Engine } from '../scan/engine/engine';
import type { Scheduler } from '../scan/engine/scheduler';
import type { ResultCache } from '../store/result-cache';
import type { Verdicts } from '../store/verdicts';
import { Stamps } from './results/stamps';
import type { Workspace } from './workspace';

/** What the server's features share. */
export interface Services {
  readonly engine: Engine;
  readonly cache: ResultCache;
  readonly workspace: Workspace;
  readonly stamps: Stamps;
  readonly verdicts: Verdicts;
  readonly scheduler: Scheduler;
  /** The files of the scan that is under way. */
  readonly scanning: Set<string>;
  readonly observer: Observer;
  /** Shows how far a command has come. */
  readonly onSteps: (done: number, total: number) => void;
  readonly recordAt: (uri: string) => Promise<PanelText | null>;
}

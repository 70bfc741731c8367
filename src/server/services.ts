import type { Observer } from '../core/observer';
import type { PanelText } from '../protocol';
import type { Engine } from '../scan/engine';
import type { Turns } from '../scan/turns';
import type { Verdicts } from '../store/verdicts';
import type { Workspace } from './workspace';

/** What the server's features share. */
export interface Services {
  readonly engine: Pick<
    Engine,
    'checkerFor' | 'lastCheckerFor' | 'refresh' | 'openEmbedder' | 'openWordNet' | 'suggesterAtHand' | 'victimQueries'
  >;
  readonly workspace: Workspace;
  readonly verdicts: Verdicts;
  readonly turns: Turns;
  /** The files of the scan that is under way. */
  readonly scanning: Set<string>;
  readonly observer: Observer;
  readonly recordAt: (uri: string) => Promise<PanelText | null>;
}

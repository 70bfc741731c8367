import type { Pace } from '../eval/examining';
import type { Services } from './services';

/** A request that may take minutes. */
export interface Errand {
  readonly services: Services;
  readonly signal: AbortSignal;
  readonly onProgress: (done: number, total: number) => void;
}

/** It yields to all that a person is looking at. */
export function paceOf({ services, signal, onProgress }: Errand): Pace {
  return { signal, onProgress, inTurn: (work) => services.turns.take('workspace', signal, work) };
}

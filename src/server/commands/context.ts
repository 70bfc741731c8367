import type { Pace } from '../../eval/examining';
import type { Services } from '../services';

/** What a command needs, which may take minutes. */
export interface CommandContext {
  readonly services: Services;
  readonly signal: AbortSignal;
  readonly onProgress: (done: number, total: number) => void;
}

/** It yields to all that a person is looking at. */
export function paceOf({ services, signal, onProgress }: CommandContext): Pace {
  return { signal, onProgress, inTurn: (work) => services.turns.take('workspace', signal, work) };
}

import { isFailure } from '../core/failure';
import type { Victim } from '../core/models';
import type { Observer } from '../core/observer';
import { DEFAULT_VICTIM, type Options } from '../core/options';
import { chooseIntervention } from '../detectors/interventions';
import { RtdGuard } from '../detectors/rtd-guard';
import { Hub } from '../inference/hub/hub';
import { hubSettings } from '../inference/hub/settings';
import { InferenceProcess } from '../inference/inference-process';
import { LocalModels } from '../inference/local-models';
import { ModelLibrary } from '../inference/model-library';
import type { ResultCache } from '../store/result-cache';
import { Checker } from './checker';

export interface EngineParts {
  /** The built entry point of the inference process. */
  readonly inferenceScript: string;
  readonly cache: ResultCache;
  readonly observer: Observer;
  readonly env: NodeJS.ProcessEnv;
}

/** Turns options into checkers. The command line has one engine, and so has the language server. */
export class Engine {
  readonly library: ModelLibrary;
  /** How many texts the victims have been sent. */
  victimQueries = 0;
  private readonly inference: InferenceProcess;
  private readonly checkers = new Map<string, Promise<Checker>>();
  private readonly lifetime = new AbortController();

  constructor(private readonly parts: EngineParts) {
    this.library = new ModelLibrary(new Hub(hubSettings(parts.env), parts.observer), parts.observer);
    this.inference = new InferenceProcess(parts.inferenceScript, parts.observer);
  }

  /** Downloads and loads the models the first time. The signal ends the wait but not that work, which others may share. */
  checkerFor(options: Options, signal: AbortSignal): Promise<Checker> {
    const key = checkerKey(options);
    let checker = this.checkers.get(key);
    if (!checker) {
      this.checkers.set(key, (checker = this.open(options)));
      checker.catch(() => this.checkers.delete(key));
    }
    return unlessAborted(checker, signal);
  }

  /** Makes the next checkers look at their models afresh, in case one has been replaced. Loaded models stay loaded. */
  refresh(): void {
    this.checkers.clear();
  }

  close(): void {
    this.lifetime.abort();
    this.inference.stop();
    this.parts.cache.close();
  }

  private async open(options: Options): Promise<Checker> {
    if (options.victim === DEFAULT_VICTIM)
      this.parts.observer.notice({ kind: 'demonstration', message: DEMONSTRATION });
    const models = new LocalModels(this.library, this.inference);
    const victim = this.counted(await models.openVictim(options, this.lifetime.signal));
    const discriminator = await models.openDiscriminator(options, this.lifetime.signal);
    const intervention = await chooseIntervention(options.intervention, victim, discriminator.openFiller);
    const detector = new RtdGuard({ discriminator, victim, intervention, topK: options.topK });
    return new Checker(detector, victim, discriminator, this.parts.cache);
  }

  private counted(victim: Victim): Victim {
    return {
      ...victim,
      predict: async (texts, signal) => {
        const answers = await victim.predict(texts, signal);
        this.victimQueries += answers.filter((answer) => !isFailure(answer) || answer.overflow === undefined).length;
        return answers;
      },
    };
  }
}

const DEMONSTRATION =
  'The default victim judges the sentiment of film reviews, and is only a demonstration. A finding holds for the classifier that was asked, so choose your own.';

/** Options with one key give the same evidence. The others only choose texts, or judge the evidence. */
function checkerKey({ victim, discriminator, filler, detector, topK, intervention, threads }: Options): string {
  return JSON.stringify([victim, discriminator, filler, detector, topK, intervention, threads]);
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

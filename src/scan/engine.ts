import { Problem } from '../core/failure';
import { isRemote, urlOf } from '../core/hosts';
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
import type { Fingerprint, FingerprintStore } from '../victims/fingerprint';
import { keyInEnvironment } from '../victims/keys';
import { connect } from '../victims/remote-victim';
import { watched } from '../victims/watch';
import { Checker } from './checker';

export interface EngineParts {
  /** The built entry point of the inference process. */
  readonly inferenceScript: string;
  readonly cache: ResultCache;
  readonly observer: Observer;
  readonly env: NodeJS.ProcessEnv;
  readonly gate: Gate;
}

/** Stands before the first request to any victim's host. */
export type Gate = (url: URL) => Promise<{ readonly key: string | undefined } | { readonly refusal: string }>;

/** Turns options into checkers. The command line has one engine, and so has the language server. */
export class Engine {
  readonly library: ModelLibrary;
  /** How many texts the victims have been sent. */
  victimQueries = 0;
  private readonly inference: InferenceProcess;
  private readonly models: LocalModels;
  private readonly checkers = new Map<string, Promise<Checker>>();
  private readonly lastOpened = new Map<string, Checker>();
  private readonly fingerprints: FingerprintStore;
  private readonly lifetime = new AbortController();

  constructor(private readonly parts: EngineParts) {
    this.library = new ModelLibrary(new Hub(hubSettings(parts.env), parts.observer), parts.observer);
    this.inference = new InferenceProcess(parts.inferenceScript, parts.observer);
    this.models = new LocalModels(this.library, this.inference);
    this.fingerprints = {
      recall: (endpoint) => parts.cache.recall<Fingerprint>('fingerprint', [endpoint]).get(endpoint),
      store: (endpoint, fingerprint) => parts.cache.store('fingerprint', new Map([[endpoint, fingerprint]])),
    };
  }

  /** Opens the models the first time. The signal ends the wait but not that work, which others may share. */
  checkerFor(options: Options, signal: AbortSignal): Promise<Checker> {
    const key = checkerKey(options);
    let checker = this.checkers.get(key);
    if (!checker) {
      this.checkers.set(key, (checker = this.open(options)));
      checker.then(
        (opened) => this.lastOpened.set(key, opened),
        () => this.checkers.delete(key),
      );
    }
    return unlessAborted(checker, signal);
  }

  /** For reading cached results without contacting anyone. */
  lastCheckerFor(options: Options): Checker | undefined {
    return this.lastOpened.get(checkerKey(options));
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
    const { observer, cache } = this.parts;
    if (options.victim === DEFAULT_VICTIM) observer.notice({ kind: 'demonstration', message: DEMONSTRATION });
    // A server comes first, so that a wrong URL shows before any download.
    const remote = isRemote(options.victim) ? await this.connect(options) : undefined;
    const { placement, discriminator, openVictim, openFiller } = await this.models.open(options, this.lifetime.signal);
    observer.notice({
      kind: 'info',
      message: `Local models run on ${placement.device} in ${placement.precision}: ${placement.reason}.`,
    });

    const victim = watched(remote ?? (await openVictim(this.onQueries)), observer);
    const intervention = await chooseIntervention(options.intervention, victim, openFiller);
    const detector = new RtdGuard({ discriminator, victim, intervention, topK: options.topK });
    return new Checker(detector, victim, discriminator, placement, cache);
  }

  private async connect(options: Options): Promise<Victim> {
    const { gate, env, observer } = this.parts;
    const url = urlOf(options.victim);
    const pass = await gate(url);
    if ('refusal' in pass) throw new Problem(`Nothing was sent to ${url.host}. ${pass.refusal}`);
    const parts = {
      key: pass.key ?? keyInEnvironment(url, env),
      fingerprints: this.fingerprints,
      observer,
      onQueries: this.onQueries,
    };
    return connect(url, options, parts, this.lifetime.signal);
  }

  private readonly onQueries = (count: number): void => {
    this.victimQueries += count;
  };
}

const DEMONSTRATION =
  'The default victim judges the sentiment of film reviews, and is only a demonstration. A finding holds for the classifier that was asked, so choose your own.';

/** The options that only choose texts, or judge the evidence. */
const NOT_THE_CHECKERS = new Set<string>(['threshold', 'field', 'idField', 'labelField'] satisfies (keyof Options)[]);

function checkerKey(options: Options): string {
  return JSON.stringify(
    Object.entries(options)
      .filter(([key]) => !NOT_THE_CHECKERS.has(key))
      .sort(([a], [b]) => a.localeCompare(b)),
  );
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

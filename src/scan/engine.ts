import { join } from 'node:path';
import { declared, Problem } from '../core/failure';
import { isRemote, urlOf } from '../core/hosts';
import type { Discriminator, Suggester, Victim } from '../core/models';
import type { Observer } from '../core/observer';
import { DEFAULT_VICTIM, type Options, READING_OPTIONS } from '../core/options';
import { DETECTORS, modelsNeededBy } from '../detectors/index';
import { languageCheck } from '../detectors/language';
import { Hub } from '../inference/hub/hub';
import { hubSettings } from '../inference/hub/settings';
import { InferenceProcess } from '../inference/inference-process';
import { type Embedder, type LocalModels, Placer } from '../inference/local-models';
import type { LocatedModel } from '../inference/model-files';
import { ModelLibrary } from '../inference/model-library';
import type { Role } from '../inference/operations';
import type { ResultCache } from '../store/result-cache';
import type { Fingerprint, FingerprintStore } from '../victims/fingerprint';
import { keyInEnvironment } from '../victims/keys';
import { connect } from '../victims/remote-victim';
import { watched } from '../victims/watch';
import { Checker } from './checker';

export interface EngineParts {
  /** The folder of the build, which holds the inference process and the builtin head. */
  readonly installation: string;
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
  private readonly placer: Placer;
  private readonly checkers = new Map<string, Promise<Checker>>();
  private readonly lastOpened = new Map<string, Checker>();
  private readonly fingerprints: FingerprintStore;
  private readonly lifetime = new AbortController();

  constructor(private readonly parts: EngineParts) {
    const { installation, observer } = parts;
    this.library = new ModelLibrary(new Hub(hubSettings(parts.env), observer), observer, join(installation, 'builtin'));
    this.inference = new InferenceProcess(join(installation, 'inference.js'), observer);
    this.placer = new Placer(this.library, this.inference);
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

  /** Chooses the device for some local models, and says which it is. */
  async place(models: Partial<Record<Role, LocatedModel>>, options: Options): Promise<LocalModels> {
    const local = await this.placer.place(models, options, this.lifetime.signal);
    const { device, precision, reason } = local.placement;
    this.parts.observer.notice({ kind: 'info', message: `Local models run on ${device} in ${precision}: ${reason}.` });
    return local;
  }

  async openEmbedder(reference: string, options: Options): Promise<Embedder> {
    const embedder = await this.library.locate(reference, this.lifetime.signal);
    return (await this.place({ embedder }, options)).embedder(embedder);
  }

  /** The `filler`, or else the discriminator's own encoder if that is a masked LM. It never downloads one. */
  async suggesterAtHand(options: Options): Promise<Suggester | undefined> {
    const reference = options.filler === 'auto' ? modelsNeededBy(options).discriminator : options.filler;
    if (reference === undefined || (await this.library.missingFor(reference)) !== undefined) return undefined;
    const located = await this.library.locateDiscriminator(reference, this.lifetime.signal);
    const local = await this.placer.place({ discriminator: located }, options, this.lifetime.signal);
    return local.suggesterOf({ ...located, head: undefined }).catch((error: unknown) => {
      if (error instanceof Problem) return undefined;
      throw error;
    });
  }

  /** Makes the next checkers look at their models afresh, in case one has been replaced. Loaded models stay loaded. */
  refresh(): void {
    this.checkers.clear();
  }

  close(): void {
    this.lifetime.abort();
    this.inference.stop();
  }

  private async open(options: Options): Promise<Checker> {
    const { library, parts, lifetime } = this;
    const needed = modelsNeededBy(options);
    if (needed.victim === DEFAULT_VICTIM) parts.observer.notice({ kind: 'demonstration', message: DEMONSTRATION });
    // A server comes first, so that a wrong URL shows before any download.
    const remote = needed.victim !== undefined && isRemote(needed.victim) ? await this.connect(options) : undefined;
    const located = {
      victim:
        needed.victim === undefined || remote ? undefined : await library.locateVictim(needed.victim, lifetime.signal),
      discriminator:
        needed.discriminator === undefined
          ? undefined
          : await library.locateDiscriminator(needed.discriminator, lifetime.signal),
    };
    const local = (located.victim ?? located.discriminator) && (await this.place(located, options));
    const opened = located.discriminator && (await local?.discriminator(located.discriminator));
    const discriminator = opened && withLanguages(opened, options.languages);
    const answering = remote ?? (located.victim && (await local?.victim(located.victim, this.onQueries)));
    if (answering?.isStandIn) parts.observer.notice({ kind: 'info', message: STAND_IN });
    const victim = answering && watched(answering, parts.observer);

    const detector = await DETECTORS[options.detector].create(
      {
        victim: () => declared(victim),
        discriminator: () => declared(discriminator),
        openFiller: () => declared(local).filler(options.filler, declared(located.discriminator)),
      },
      options,
    );
    const checkLanguage = discriminator?.languages && (await languageCheck(discriminator.languages));
    const models = { victim, discriminator, placement: local?.placement, checkLanguage };
    return new Checker(detector, models, parts.cache, parts.observer, options.allowWords);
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

const STAND_IN =
  "The victim is a stand-in, fitted on a dataset's labels. An attack on a real classifier may not fool it.";

function withLanguages(discriminator: Discriminator, languages = discriminator.languages): Discriminator {
  return { ...discriminator, languages: languages?.length && !languages.includes('any') ? languages : undefined };
}

/** The options that only choose texts, or judge the evidence. */
const NOT_THE_CHECKERS = new Set<string>([
  'threshold',
  'calibration',
  'trustLabels',
  ...READING_OPTIONS,
] satisfies (keyof Options)[]);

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

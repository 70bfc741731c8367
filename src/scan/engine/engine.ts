import { join } from 'node:path';
import { type DetectorInputs, kindOfDetector, mayNeedFiller, modelsNeededBy } from '../../checks/detectors';
import { characters } from '../../checks/detectors/characters';
import { languageCheck } from '../../checks/detectors/language';
import { unlessAborted } from '../../core/abort';
import { declared, Problem } from '../../core/failure';
import { isRemote, urlOf } from '../../core/network/hosts';
import type { Observer } from '../../core/observer';
import { DEFAULT_VICTIM, isBuiltinHead, type Options } from '../../core/options';
import { isOutside, type PythonProgram } from '../../core/python/reference';
import type { Filler, Suggester, Victim } from '../../core/scoring/models';
import { Placer } from '../../models/devices/placer';
import { encoderOf, type LocatedModel } from '../../models/files/model-files';
import { Hub } from '../../models/hub/hub';
import { hubSettings } from '../../models/hub/settings';
import { InferenceProcess } from '../../models/inference-process';
import type { Embedder, InSlices, LocalModels } from '../../models/local-models';
import { ModelLibrary } from '../../models/model-library';
import { programOf, PythonVictims } from '../../models/python/python-victim';
import type { Fingerprint, FingerprintStore } from '../../models/remote/fingerprint';
import { keyInEnvironment } from '../../models/remote/keys';
import { connect } from '../../models/remote/remote-victim';
import { refusingUselessAnswers } from '../../models/remote/useless-answers';
import type { Role } from '../../models/requests';
import { WordNet } from '../../rewording/wordnet';
import { NO_CACHE, type ResultCache } from '../../store/result-cache';
import { AuditStandIns } from './audit-stand-ins';
import { Checker } from './checker';
import { checkerKey } from './checker-key';
import { embedderFor } from './embedder-choice';
import { Embeddings } from './embeddings';
import { DEMONSTRATION, STAND_IN } from './notices';
import { checkGradients, checkInternals, checkVictimChoice, findFitted } from './prerequisites';
import { RememberedVictims } from './remembered-victims';

export interface EngineParts {
  /** The folder of the build, which holds the inference process and the builtin heads. */
  readonly installation: string;
  readonly cache: ResultCache;
  readonly observer: Observer;
  readonly env: NodeJS.ProcessEnv;
  readonly gate: Gate;
  /** For an engine that shares its machine with a person. */
  readonly inSlices?: InSlices;
  readonly idleSeconds?: number;
}

/** Stands before the first request to any victim's host, and before any of the user's Python is run. */
export type Gate = (
  target: URL | PythonProgram,
) => Promise<{ readonly key: string | undefined } | { readonly refusal: string }>;

/** Turns options into checkers. The command line has one engine, and so has the language server. */
export class Engine {
  readonly library: ModelLibrary;
  readonly standIns: AuditStandIns;
  /** How many texts the victims have been sent. */
  victimQueries = 0;
  private readonly inference: InferenceProcess;
  private readonly placer: Placer;
  /** By a caller's own victim, for as long as that lives. Those whose victims the options name are under the engine. */
  private checkers = new WeakMap<Victim | this, Map<string, Promise<Checker>>>();
  private readonly lastOpened = new Map<string, Checker>();
  private readonly remembered: RememberedVictims;
  private readonly python: PythonVictims;
  private readonly fingerprints: FingerprintStore;
  private wordNet: Promise<WordNet> | undefined;
  private readonly lifetime = new AbortController();

  constructor(private readonly parts: EngineParts) {
    const { installation, observer } = parts;
    this.library = new ModelLibrary(new Hub(hubSettings(parts.env), observer), observer, installation);
    this.inference = new InferenceProcess(join(installation, 'inference.js'), observer, parts.idleSeconds);
    this.placer = new Placer(this.library, this.inference, parts.inSlices);
    const cache = parts.cache.recent ?? parts.cache;
    this.standIns = new AuditStandIns(cache);
    this.python = new PythonVictims(join(installation, 'bridge.py'));
    this.remembered = new RememberedVictims(cache);
    this.fingerprints = {
      recall: (endpoint) => cache.recall<Fingerprint>('fingerprint', [endpoint]).get(endpoint),
      store: (endpoint, fingerprint) => cache.store('fingerprint', new Map([[endpoint, fingerprint]])),
    };
  }

  /**
   * Opens the models the first time. The signal ends the wait but not that work, which others may share.
   * @param victim takes the place of the one that the options name.
   */
  checkerFor(options: Options, signal: AbortSignal, victim?: Victim): Promise<Checker> {
    const key = checkerKey(options);
    const checkers = this.checkers.get(victim ?? this) ?? new Map<string, Promise<Checker>>();
    this.checkers.set(victim ?? this, checkers);
    let checker = checkers.get(key);
    if (!checker) {
      checkers.set(key, (checker = this.open(options, victim)));
      checker.then(
        (opened) => victim ?? this.lastOpened.set(key, opened),
        () => checkers.delete(key),
      );
    }
    return unlessAborted(checker, signal);
  }

  /** Of the last checker that was opened with these options. It changes when a model turns out to have been replaced. */
  lastIdentityFor(options: Options): string | undefined {
    return this.lastOpened.get(checkerKey(options))?.identity;
  }

  /**
   * A checker that gives only cached results. Opening it downloads nothing, and contacts no server. Where the models
   * cannot be known that way, it finds only what needs none.
   * @param reason why any other text is unchecked.
   */
  async cachedCheckerFor(options: Options, reason: string, signal: AbortSignal): Promise<Checker> {
    const checker = await this.checkerAtHand(options, signal).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
    });
    if (checker?.detector === characters) return checker;
    return checker?.fromCacheOnly(reason) ?? this.checkerWithoutModels(reason);
  }

  /** It finds only what needs no model, and leaves any other text unchecked for this reason. */
  checkerWithoutModels(reason: string): Checker {
    return new Checker(characters, {}, NO_CACHE, this.parts.observer).fromCacheOnly(reason);
  }

  /** Those that the detector can read. Undefined if it refuses none. For one of our own discriminators, it downloads nothing. */
  async languagesFor(options: Options, mayDownload: boolean): Promise<readonly string[] | undefined> {
    const { discriminator } = modelsNeededBy(options);
    const { languages } = kindOfDetector(options.detector);
    if (discriminator === undefined) return languages && knownAmong(options.languages ?? languages);
    if (!mayDownload && !isBuiltinHead(discriminator) && (await this.library.missingFor(discriminator))) {
      return undefined;
    }
    return knownAmong(options.languages ?? (await this.library.languagesOf(discriminator, this.lifetime.signal)));
  }

  /** Chooses the device for some local models, and says which it is. */
  async place(models: Partial<Record<Role, LocatedModel>>, options: Options): Promise<LocalModels> {
    const local = await this.placer.place(models, options, this.lifetime.signal);
    const { device, precision, othersPrecision, reason, warning } = local.placement;
    const how = othersPrecision && models.victim ? `${precision}, and the classifier in ${othersPrecision}` : precision;
    this.parts.observer.notice({ kind: 'info', message: `Local models run on ${device} in ${how}: ${reason}.` });
    if (warning !== undefined) this.parts.observer.notice({ kind: 'warning', message: warning });
    return local;
  }

  /** For fitting a stand-in, which will then serve as the user's classifier, and in that precision. */
  async openEmbedder(reference: string, options: Options): Promise<Embedder> {
    const embedder = { ...(await this.library.locateEmbedder(reference, this.lifetime.signal)), isOurs: false };
    return (await this.place({ embedder }, options)).embedder(embedder);
  }

  async openEmbeddings(options: Options): Promise<Embeddings> {
    const located = await this.library.locateEmbedder(await embedderFor(options.embedder, []), this.lifetime.signal);
    const local = await this.place({ embedder: located }, options);
    return new Embeddings(
      await local.embedder(located),
      this.parts.cache,
      `${located.use ?? ''} in ${local.placement.precision}`,
    );
  }

  openWordNet(): Promise<WordNet> {
    return (this.wordNet ??= WordNet.read(join(this.parts.installation, 'wordnet.json')));
  }

  /** The victim alone, with its true answers and not those of int8. */
  async victimFor(options: Options, signal: AbortSignal): Promise<Victim> {
    const exact = { fast: undefined, precision: options.precision === 'int8' ? 'auto' : options.precision };
    return declared((await this.checkerFor({ ...options, ...exact, detector: 'confidence' }, signal)).models.victim);
  }

  /** The `filler`, or else the discriminator's own encoder if that is a masked LM. It never downloads one. */
  async suggesterAtHand(options: Options): Promise<Suggester | undefined> {
    const reference = options.filler === 'auto' ? modelsNeededBy(options).discriminator : options.filler;
    if (reference === undefined || (await this.library.missingFor(reference)) !== undefined) return undefined;
    const located = await this.library.locateDiscriminator(reference, this.lifetime.signal);
    const local = await this.placer.place({ discriminator: located }, options, this.lifetime.signal);
    return local.suggesterOf(encoderOf(located)).catch((error: unknown) => {
      if (error instanceof Problem) return undefined;
      throw error;
    });
  }

  /** Makes the next checkers look at their models afresh, in case one has been replaced. Loaded models stay loaded. */
  refresh(): void {
    this.checkers = new WeakMap();
    this.python.refresh();
  }

  close(): void {
    this.lifetime.abort();
    this.inference.stop();
    this.python.close();
  }

  private async checkerAtHand(options: Options, signal: AbortSignal): Promise<Checker | undefined> {
    const [needed, last] = [modelsNeededBy(options), this.lastOpened.get(checkerKey(options))];
    const missing = await Promise.all(Object.values(needed).map((reference) => this.library.missingFor(reference)));
    // A calibration may ask for another precision, but for no other models.
    const wasOpened = last ?? this.lastOpened.get(checkerKey({ ...options, calibration: undefined }));
    if (missing.some(Boolean) || (mayNeedFiller(options) && !wasOpened)) return undefined;
    if (!isOutside(needed.victim ?? '')) return this.checkerFor(options, signal);
    const victim = this.remembered.recall(options);
    if (!victim || victim.name === last?.models.victim?.name) return last;
    const checker = await this.checkerFor(options, signal, victim);
    this.lastOpened.set(checkerKey(options), checker);
    return checker;
  }

  private async open(options: Options, own: Victim | undefined): Promise<Checker> {
    const { signal } = this.lifetime;
    const kind = kindOfDetector(options.detector);
    checkVictimChoice(options);
    const fittedOn = kind.needsFitting && (await findFitted(options));
    const name = kind.victim && options.audit?.standIn;
    const given = name ? this.standIns.victimNamed(name, await this.openEmbeddings(options), this.onQueries) : own;
    const { victim, local, located } = await this.openVictim(options, given);
    checkInternals(options.detector, victim);
    if (kind.victim === 'gradients') await checkGradients(options.detector, declared(victim), signal);
    const fitted = await fittedOn?.(declared(victim), signal);
    const discriminator = located.discriminator && (await local?.discriminator(located.discriminator));
    const languageModel = located.languageModel && (await local?.languageModel(located.languageModel));
    const reader = discriminator ?? (kind.languages && kind);
    const languages = reader && knownAmong(options.languages ?? reader.languages);

    let filler: Filler | undefined;
    let suggester: Suggester | undefined;
    const inputs: DetectorInputs = {
      victim: () => declared(victim),
      discriminator: () => declared(discriminator),
      languageModel: () => declared(languageModel),
      fitted: () => declared(fitted),
      openFiller: async () => (filler = await declared(local).filler(options.filler, declared(located.discriminator))),
      openSuggester: async () =>
        (suggester = await declared(local).suggesterFor(options.filler, declared(located.discriminator))),
      openScreen: async () =>
        located.discriminator?.hasScreen
          ? local?.discriminator({ ...located.discriminator, isScreen: true })
          : undefined,
      openWordNet: () => this.openWordNet(),
    };
    const detector = await kind.create(inputs, options);
    const checkLanguage =
      languages && (await languageCheck(languages, discriminator ? 'the discriminator' : detector.name));
    const models = {
      victim,
      discriminator,
      languageModel,
      filler,
      suggester,
      placement: local?.placement,
      languages,
      checkLanguage,
    };
    // Odd characters are found sooner than they could be looked up.
    const cache = detector === characters ? NO_CACHE : this.parts.cache;
    return new Checker(detector, models, cache, this.parts.observer, options.allowWords);
  }

  /** The detector's other models are located too, since all share one device. */
  private async openVictim(
    options: Options,
    own: Victim | undefined,
  ): Promise<{ victim?: Victim; local?: LocalModels; located: Partial<Record<Role, LocatedModel>> }> {
    const [{ library }, { observer }, { signal }] = [this, this.parts, this.lifetime];
    const { victim: named = '', discriminator = '', languageModel = '' } = modelsNeededBy(options);
    const victim = own ? '' : named;
    if (victim === DEFAULT_VICTIM) observer.notice({ kind: 'demonstration', message: DEMONSTRATION });
    // A server comes first, so that a wrong URL shows before any download.
    const remote = isOutside(victim) ? await this.connect(options) : own;
    const located = {
      victim: victim && !remote ? await library.locateVictim(victim, signal) : undefined,
      discriminator: discriminator ? await library.locateDiscriminator(discriminator, signal) : undefined,
      languageModel: languageModel ? await library.locate(languageModel, 'languageModel', signal) : undefined,
    };
    const local = Object.values(located).some(Boolean) ? await this.place(located, options) : undefined;
    const answering = remote ?? (located.victim && (await local?.victim(located.victim, this.onQueries)));
    if (answering?.isStandIn) observer.notice({ kind: 'info', message: STAND_IN });
    const ordered = answering && { ...answering, classOrder: answering.classOrder ?? options.labels };
    return { victim: ordered && refusingUselessAnswers(ordered, observer), local, located };
  }

  private async connect(options: Options): Promise<Victim> {
    const { gate, env, observer } = this.parts;
    const target = isRemote(options.victim) ? urlOf(options.victim) : programOf(options);
    const pass = await gate(target);
    if ('refusal' in pass) {
      const held = target instanceof URL ? `Nothing was sent to ${target.host}` : `${target.file} was not run`;
      throw new Problem(`${held}. ${pass.refusal}`);
    }
    const [parts, { signal }] = [
      { fingerprints: this.fingerprints, observer, onQueries: this.onQueries },
      this.lifetime,
    ];
    const victim = await (target instanceof URL
      ? connect(target, options, { ...parts, key: pass.key ?? keyInEnvironment(target, env) }, signal)
      : this.python.connect(options, parts, signal));
    return this.remembered.keep(options, victim);
  }

  private readonly onQueries = (count: number): void => {
    this.victimQueries += count;
  };
}

/** Undefined if no language is to be refused. */
function knownAmong(languages: readonly string[] | undefined): readonly string[] | undefined {
  return languages?.length && !languages.includes('any') ? languages : undefined;
}

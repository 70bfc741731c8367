import { ENDPOINT_OPTIONS, type Options } from '../../core/options';
import { pythonFunctionIn } from '../../core/python/reference';
import type { Victim } from '../../core/scoring/models';
import { stampOf } from '../../disk/stamp';
import type { ResultCache } from '../../store/result-cache';

const IDENTITY = 'remote victims';

/** What each server or Python function was like when it last answered, so that its cached results can be found without contacting it. */
export class RememberedVictims {
  constructor(private readonly cache: ResultCache) {}

  keep(options: Options, victim: Victim): Victim {
    this.cache.store(IDENTITY, new Map([[keyOf(options), victim]]));
    return victim;
  }

  /** It answers nothing. */
  recall(options: Options): Victim | undefined {
    const known = this.cache.recall<Omit<Victim, 'predict'>>(IDENTITY, [keyOf(options)]).get(keyOf(options));
    const predict: Victim['predict'] = (queries) =>
      Promise.resolve(queries.map(() => ({ reason: 'the server was not asked' })));
    return known && { ...known, predict };
  }
}

function keyOf(options: Options): string {
  const source = pythonFunctionIn(options.victim);
  return JSON.stringify([options.victim, source && stampOf(source.file), ENDPOINT_OPTIONS.map((key) => options[key])]);
}

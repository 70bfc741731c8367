/** What the inference process does for its parent. */
import type { Attempt } from '../core/failure';
import type { Prediction, TextWithSpans, Token } from '../core/models';
import type { Edit } from '../core/span';
import type { LocatedModel } from './model-files';

/** Every request names its model in full, so a restarted process has nothing to be told first. */
export interface ModelSpec extends LocatedModel {
  readonly threads: number | undefined;
}

export interface Operations {
  loadDiscriminator(model: ModelSpec): Promise<DiscriminatorFacts>;
  score(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Token[]>[]>;
  fill(model: ModelSpec, texts: readonly TextWithSpans[]): Promise<Attempt<Edit[]>[]>;
  loadVictim(model: ModelSpec): Promise<VictimFacts>;
  predict(model: ModelSpec, texts: readonly string[]): Promise<Attempt<Prediction>[]>;
}

export interface DiscriminatorFacts {
  readonly isMaskedLm: boolean;
}

export interface VictimFacts {
  readonly maskToken: string | undefined;
  readonly unknownToken: string | undefined;
}

export interface Request {
  readonly id: number;
  readonly operation: keyof Operations;
  readonly args: readonly unknown[];
}

export type Reply = { readonly id: number } & ({ readonly result: unknown } | { readonly error: string });

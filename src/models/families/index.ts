import { type Attempt, Problem } from '../../core/failure';
import type { ModelConfig } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import * as table from './table';

/** A family throws a `Problem` for a variant that it cannot reproduce. */
const FAMILIES = new Map<string, (config: ModelConfig) => Architecture>(Object.entries(table));

/** Fails, with the reason, for a model whose graph we do not build. It needs none of the weights. */
export function architectureOf(config: ModelConfig): Attempt<Architecture> {
  const family = FAMILIES.get(config.model_type);
  if (!family) {
    return { reason: `its architecture, "${config.model_type}", is none of ${[...FAMILIES.keys()].sort().join(', ')}` };
  }
  try {
    const architecture = family(config);
    const { hidden, attentionHeads } = architecture;
    if (hidden % attentionHeads === 0) return architecture;
    return { reason: `config.json splits a hidden size of ${hidden} among ${attentionHeads} heads` };
  } catch (error) {
    if (error instanceof Problem) return { reason: error.message };
    throw error;
  }
}

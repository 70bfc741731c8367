import { z } from 'zod';
import { Problem } from '../../core/failure';

/** The keys of config.json that are read whatever the model's family. The others are kept, for the family to read. */
export const modelConfigSchema = z.looseObject({
  model_type: z.string(),
  architectures: z.array(z.string()).nullish(),
  id2label: z.record(z.string(), z.coerce.string()).nullish(),
  problem_type: z.string().nullish(),
  max_position_embeddings: z.int().nullish(),
  n_positions: z.int().nullish(),
});

export type ModelConfig = z.output<typeof modelConfigSchema>;

export const size = z.int().positive();
export const flag = z.boolean().default(false);

/** Reads a family's own keys. One that is null counts as absent. */
export function readKeys<Keys extends z.ZodRawShape>(config: ModelConfig, keys: Keys): z.output<z.ZodObject<Keys>> {
  const given = Object.entries(config).filter(([, value]) => value !== null);
  const { data, error } = z.object(keys).safeParse(Object.fromEntries(given));
  if (error) throw new Problem(`config.json gives no valid ${error.issues.map(({ path }) => path[0]).join(' or ')}`);
  return data;
}

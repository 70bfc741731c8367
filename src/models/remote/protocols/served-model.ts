import { z } from 'zod';
import { Problem } from '../../../core/failure';
import { excerpt } from '../../../core/wording/phrases';
import type { Server } from './protocol';

const modelSchema = z.object({ id: z.string(), max_model_len: z.int().positive().nullish() });

/** The model to ask, of those that an OpenAI-style list at `list` has. Undefined if the server lists none. */
export async function servedModel(
  { http, options }: Server,
  list: URL,
  signal: AbortSignal,
): Promise<z.output<typeof modelSchema> | undefined> {
  const models = z.object({ data: z.array(modelSchema) }).safeParse(await http.describe(list, signal)).data?.data ?? [];
  const id = options.servedModel;
  if (id !== undefined) return models.find((model) => model.id === id) ?? { id };
  if (models.length > 1) {
    throw new Problem(
      `${list.host} serves several models. Set the "servedModel" option to one of: ${excerpt(models.map((model) => model.id).join(', '), 300)}`,
    );
  }
  return models[0];
}

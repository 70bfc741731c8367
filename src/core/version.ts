import { z } from 'zod';

/** The `version` of a stored format. A file from a later release is refused, and never misread. */
export function versionSchema<const V extends number>(version: V): z.ZodLiteral<V> {
  return z.literal(version, `this release reads version ${version}, so update RTD-Guard`);
}

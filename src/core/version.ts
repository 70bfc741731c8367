import { z } from 'zod';

/** The `version` of a stored format. A file from a later release is refused, and never misread. */
export function versionSchema<const V extends readonly number[]>(...versions: V): z.ZodLiteral<V[number]> {
  return z.literal(versions, `this release reads version ${versions.join(' or ')}, so update RTD-Guard`);
}

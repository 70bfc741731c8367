import { doccano } from './doccano';
import { labelStudio } from './label-studio';
import { labelStudioFlat } from './label-studio-flat';
import type { Layout } from './layout';
import { mechanicalTurk } from './mechanical-turk';
import { prodigy } from './prodigy';
import { sageMaker } from './sagemaker';

/** doccano's marks are the plainest, so it comes last. */
const LAYOUTS: readonly Layout[] = [labelStudio, labelStudioFlat, prodigy, mechanicalTurk, sageMaker, doccano];

export function layoutOf(fields: readonly string[]): Layout | undefined {
  return LAYOUTS.find(({ marks }) => marks.every((mark) => fields.some((field) => mark.test(field))));
}

/** What the engine says of the models that it opens. */

import { DEFAULTS } from '../../core/options';

export const DEMONSTRATION =
  'The default victim judges the sentiment of film reviews, and is only a demonstration. A finding holds for the classifier that was asked, so choose your own.';

export const STAND_IN =
  "The victim is a stand-in, fitted on a dataset's labels. An attack on a real classifier may not fool it.";

export function howToMove(option: string): string {
  const { detector } = DEFAULTS;
  const step = option === 'calibration' ? 'calibrate again' : `choose the ${option} afresh, or remove it`;
  return `The detector stays rtd-plus, since a ${option} is set and no detector is named. To move to ${detector}, which catches more, set "detector" to "${detector}" and ${step}. To stay, set it to "rtd-plus".`;
}

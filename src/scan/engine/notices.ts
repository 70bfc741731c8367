/** What the engine says of the models that it opens. */

export const DEMONSTRATION =
  'The default classifier judges the sentiment of film reviews, and is only a demonstration. A finding holds for the one that was asked, so choose your own.';

export const STAND_IN =
  "The classifier is a stand-in, fitted on a dataset's labels. An attack on a real one may not fool it.";

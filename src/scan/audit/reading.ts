/** An audit's first reading, which takes all the examples into memory. */
import type { Corpus } from '../../checks/dataset/features/corpus';
import { nameAnnotatorsByFile } from '../../checks/dataset/labels/annotator-files';
import { dropMinusOnes } from '../../checks/dataset/labels/unlabelled';
import { isFailure } from '../../core/failure';
import type { Observer } from '../../core/observer';
import { NO_FIELD, type Options } from '../../core/options';
import { examplesIn, passagesIn } from '../../core/passage';
import { excerpt, plural, quoted } from '../../core/wording/phrases';
import { entriesIn, type Input, telling } from '../input';
import { cannotRead } from '../labelled-texts';
import type { Groups } from './groups';
import { checkRoomFor } from './memory';

interface Parts {
  readonly optionsFor: (file: string) => Options;
  readonly observer: Observer;
  readonly signal: AbortSignal;
}

/** What cannot be read is passed over, since the second reading reports it. */
export async function readRows(
  inputs: readonly Input[],
  corpus: Corpus,
  groups: Groups,
  { optionsFor, signal }: Parts,
  onProgress: (rows: number) => void,
): Promise<void> {
  for (const input of inputs) {
    const options = optionsFor(input.file);
    const wanted = { wantsCells: true, wantsUnread: true, wantsTurns: true };
    for await (const entries of examplesIn(entriesIn(input, options, wanted))) {
      signal.throwIfAborted();
      const passages = passagesIn(entries);
      if (!passages[0]) continue;
      checkRoomFor(corpus.rows.length + 1);
      groups.note(passages[0], options.groupField);
      corpus.add(passages, passages[0].origin.split ?? input.split);
      if (corpus.rows.length % 1000 === 0) onProgress(corpus.rows.length);
    }
  }
}

/** Some things about a row show only beside all the others: whether its -1 is a label, and whether its file is one annotator's. */
export async function settleLabels(
  corpus: Corpus,
  groups: Groups,
  options: Options,
  observer: Observer,
): Promise<void> {
  await dropMinusOnes(corpus, options.labelMap);
  const names = options.annotatorField === NO_FIELD ? [] : nameAnnotatorsByFile(corpus);
  if (names.length === 0) return;
  const message = `${excerpt(quoted(names), 200)} label the same texts, so each file is read as one annotator's votes, unless "annotatorField" is "-".`;
  observer.notice({ kind: 'info', message });
  for (const { origin, annotator } of options.groupField === NO_FIELD ? [] : corpus.rows) {
    if (annotator !== undefined) groups.noteAnnotator(origin, annotator);
  }
}

export async function readTestSets(
  inputs: readonly Input[],
  corpus: Corpus,
  { optionsFor, observer, signal }: Parts,
): Promise<void> {
  for (const input of inputs) {
    let faults = 0;
    for await (const entries of examplesIn(entriesIn(input, optionsFor(input.file), telling(observer, input.file)))) {
      signal.throwIfAborted();
      const fault = entries.find((entry) => isFailure(entry));
      if (fault && fault.origin.row === undefined) throw cannotRead(fault);
      const passages = passagesIn(entries);
      checkRoomFor(corpus.rows.length + corpus.against.length + 1);
      if (passages.length > 0) corpus.addTestRow(passages);
      else faults++;
    }
    const message = `${plural(faults, 'row')} of ${input.file} cannot be read, so a leak of ${faults > 1 ? 'those' : 'it'} would be missed.`;
    if (faults > 0) observer.notice({ kind: 'warning', message });
  }
}

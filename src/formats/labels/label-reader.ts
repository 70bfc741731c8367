/** What a row says of its text: its id, its label, and who gave that. */
import { greatest } from 'd3-array';
import { labelOfSet } from '../../core/classes';
import { NO_FIELD, type ReadingOptions } from '../../core/options';
import type { Origin, Passage } from '../../core/passage';
import { labelMapper } from '../../core/scoring/labels';
import type { Fields } from '../fields/choice';
import { keyIn } from '../fields/names';
import { isSentence } from '../fields/prose';
import type { FieldSample } from '../fields/sample';
import type { RowValues } from '../rows/row';
import { type Annotation, type Control, isFilled, whole } from './annotation';
import type { Change } from './change';
import { folded } from './embedded';
import { beside, fieldControl, holdsSets } from './field-control';

type Facts = Pick<
  Origin,
  'id' | 'label' | 'labels' | 'labelNumber' | 'annotator' | 'votes' | 'item' | 'gold' | 'withdrawn'
>;

export class LabelReader {
  private control: Control | undefined;
  private readonly mapped: ReturnType<typeof labelMapper>;

  constructor(
    private readonly fields: Fields,
    private readonly sample: FieldSample,
    private readonly options: ReadingOptions,
  ) {
    this.control = fields.control;
    this.mapped = labelMapper(options.labelMap);
  }

  /** @param text the path of the text, since a row may hold a list of texts with a label each. */
  factsIn(row: RowValues, text: string): Facts {
    const { fields } = this;
    const spellingOf = (field: string | undefined): string | undefined =>
      field === undefined ? undefined : row.at(beside(text, field))?.spelling;
    const isWithdrawn = fields.layout?.isWithdrawn?.(row) ?? false;
    const given = isWithdrawn ? [] : this.annotationsIn(row, text).filter(({ classes }) => classes.length > 0);
    const truth = given.find(({ isGroundTruth }) => isGroundTruth);
    const chosen = truth ?? commonestOf(given);
    const annotator = given.length > 1 ? undefined : (chosen?.annotator ?? spellingOf(fields.annotator));
    const item = spellingOf(fields.item);
    const gold = truth && given.length > 1 ? labelOf(truth) : spellingOf(fields.gold);
    return {
      id: spellingOf(fields.id),
      label: chosen && labelOf(chosen),
      ...(chosen && chosen.classes.length > 1 && { labels: [...new Set(chosen.classes)].sort() }),
      ...(chosen?.number !== undefined && { labelNumber: chosen.number }),
      ...(annotator?.trim() && this.options.annotatorField !== NO_FIELD && { annotator }),
      ...(given.length > 1 && { votes: given.map((one) => ({ label: labelOf(one), annotator: one.annotator })) }),
      ...(item !== undefined && { item }),
      ...(gold?.trim() && { gold }),
      ...(isWithdrawn && { withdrawn: true }),
    };
  }

  /** What a passage has of its row's label: its meaning under the `labelMap` option. */
  meaningOf(origin: Origin, row: RowValues): Pick<Passage, 'label' | 'labelNumber' | 'mentions'> {
    const { labels } = origin;
    const meaning = labels
      ? { label: labelOfSet(labels.flatMap((label) => this.mapped({ label }).label ?? [])) }
      : this.mapped(origin);
    const pattern = this.fields.layout?.label;
    const mentions = new Set(
      (pattern ? row.all : [])
        .filter((value) => pattern?.test(value.field) && isFilled(value) && !isSentence(value.spelling))
        .map(({ field, spelling }) => (/^true$/i.test(spelling) ? keyIn(field) : spelling)),
    );
    if (!labels && origin.label !== undefined) mentions.delete(origin.label);
    return mentions.size > 0 ? { ...meaning, mentions: [...mentions].sort() } : meaning;
  }

  /** What gives a row another label, in each annotation that differs from it. Undefined if the row cannot hold it. */
  changesFor(row: RowValues, text: string, label: string): Change[] | undefined {
    const all = this.annotationsIn(row, text);
    const given = all.filter(({ classes }) => classes.length > 0);
    const differing = given.length > 0 ? given.filter((one) => labelOf(one) !== label) : all.slice(0, 1);
    const changes = all.length > 0 ? whole(differing.map((one) => one.changesFor(label))) : undefined;
    return changes && folded(changes.flat(), row);
  }

  private annotationsIn(row: RowValues, text: string): Annotation[] {
    this.control ??= this.lateControlIn(row);
    return this.control?.annotationsIn(row, text) ?? [];
  }

  /** The first hundred rows may have had no label, and not even its key. */
  private lateControlIn(row: RowValues): Control | undefined {
    const { layout, text, task } = this.fields;
    if (this.options.labelField === NO_FIELD) return undefined;
    if (layout) return layout.controlsIn([row])[0];
    const late =
      task.isClassified && row.all.find(({ field }) => /^labels?(\[\])?$/i.test(field) && !text.includes(field));
    return late && holdsSets(late.field, [row]) && !this.sample.has(late.field)
      ? fieldControl(late.field, [row])
      : undefined;
  }
}

function labelOf({ classes }: Annotation): string {
  return classes.length === 1 ? classes.join() : labelOfSet(classes);
}

function commonestOf(given: readonly Annotation[]): Annotation | undefined {
  if (given.length < 3) return given[0];
  const labels = given.map(labelOf);
  return greatest(given, (one) => labels.filter((label) => label === labelOf(one)).length);
}

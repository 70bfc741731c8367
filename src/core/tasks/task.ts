/** What a text is to its example. A report calls it the `part`. */
export type PartRole = 'text' | 'system' | 'prompt' | 'context' | 'choice' | 'answer' | 'chosen' | 'rejected' | 'tool';

/** What a dataset is for, and so what its examples are made of. Rules ask this, and know no field by name. */
export interface Task {
  /** Programs rely on it. */
  readonly name: string;
  /** What follows "read as". */
  readonly title: string;
  /** In the order of an example's parts. A table has this task if its fields fill all that are not optional. */
  readonly slots: readonly Slot[];
  /** The parts that say what an example asks. A test item is known by these, whatever it answers. */
  readonly asked: readonly PartRole[];
  /** The parts that many examples have in common by design, so that they make no two alike. */
  readonly shared: readonly PartRole[];
  /** The names of the field that marks the right answer, where a label is that and no class. */
  readonly answerKey?: string;
  /** Whether a classifier is given the very texts that are checked, so that one fitted on the labels can stand in for it. */
  readonly isClassified?: true;
  /** Whether a model learns to write its answers, so that every example needs one. */
  readonly isTrainedOnAnswers?: true;
}

/** The place of one kind of field in a task. Any field may hold a list of messages, whose authors then decide their roles. */
export interface Slot {
  readonly role: PartRole;
  /**
   * Patterns for the field's name, parted by spaces, the likeliest first. They see it in lower case, and without spaces,
   * hyphens or underscores. Without any, the slot takes a list of messages of any name.
   */
  readonly names?: string;
  /** Then a row may leave it out, or empty. */
  readonly isOptional?: true;
  /** Whether it takes every field that fits, and not only the likeliest. */
  readonly isRepeated?: true;
}

export const SYSTEM_PROMPT: Slot = {
  role: 'system',
  names: 'system(prompt|instruction|message)?',
  isOptional: true,
};

export const TOOL_DEFINITIONS: Slot = { role: 'system', names: 'tools functions', isOptional: true };

export const PROMPT_NAMES = 'instructions? prompt question query problem inputs? user human';
export const ANSWER_NAMES = 'outputs? response completion answers? solution targets? reply assistant';

import type { Split } from './splits';

/** What is checked, and by which rules. Every operation on data takes one. Its fields and its models are among the options. */
export interface Dataset extends AuditPlan {
  /** Files and folders. */
  readonly paths: readonly string[];
  /** A scan applies only the rules that see one text at a time. */
  readonly method: 'audit' | 'scan';
}

export interface AuditPlan {
  /** Test sets that the data must not overlap. They are not audited themselves. */
  readonly against?: readonly string[];
  /** The ids of the rules to run. The default is all that the data allows. */
  readonly check?: readonly string[];
  readonly skip?: readonly string[];
  /** By the path of a file or a folder. The default is what its name says. */
  readonly splits?: Readonly<Record<string, Split>>;
}

/** The same dataset, with each of its paths spelled anew. */
export function withPaths<T extends AuditPlan & Pick<Dataset, 'paths'>>(
  dataset: T,
  spell: (path: string) => string,
): T {
  const { paths, against, splits } = dataset;
  return {
    ...dataset,
    paths: paths.map(spell),
    against: against?.map(spell),
    splits: splits && Object.fromEntries(Object.entries(splits).map(([path, split]) => [spell(path), split])),
  };
}

/** What a later plan says beats an earlier one. To name a test set is to ask for its leaks, whichever rules were chosen before. */
export function withPlan(earlier: AuditPlan | undefined, later: AuditPlan): AuditPlan {
  const { check, skip } = (later.check ?? later.skip ?? later.against) ? later : (earlier ?? {});
  return { against: later.against ?? earlier?.against, check, skip, splits: later.splits ?? earlier?.splits };
}

import { type Command, InvalidArgumentError } from 'commander';
import { RULES } from '../checks';
import type { AuditPlan } from '../core/dataset';
import { listed } from '../core/wording/phrases';
import { collect, type SharedFlags } from './flags';

export interface DatasetFlags extends SharedFlags, AuditPlan {
  readonly inputFormat?: string;
}

export function addAuditFlags(command: Command): Command {
  const ids = RULES.map(({ id }) => id);
  const collectRule = (id: string, earlier?: string[]): string[] => {
    if (ids.includes(id)) return collect(id, earlier);
    throw new InvalidArgumentError(`The rules are ${listed(ids)}.`);
  };
  return command
    .option('--check <rule>', `Run only this rule. It can be repeated. The rules are ${listed(ids)}.`, collectRule)
    .option('--skip <rule>', 'Run every rule but this one. It can be repeated.', collectRule)
    .option('--against <file>', 'A test set that the data must not overlap. It can be repeated.', collect);
}

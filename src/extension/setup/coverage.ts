/** Before a classifier is saved, the user is told which datasets it is for, and what it replaces. */
import { groups } from 'd3-array';
import { window } from 'vscode';
import { itemAt } from '../../core/failure';
import type { Reach } from '../../core/options';
import { count, listed } from '../../core/wording/phrases';
import type { ConnectionPlan } from '../../protocol';

const MOST_NAMED = 5;
const USE = 'Use It';
const BUTTONS: Readonly<Record<Reach, string>> = {
  dataset: 'This Dataset Only…',
  folder: 'Its Folder…',
  all: 'All Datasets…',
};

/** Undefined if the user backs out. */
export async function choosePlan(
  title: string,
  lines: readonly string[],
  plans: readonly ConnectionPlan[],
): Promise<ConnectionPlan | undefined> {
  for (let plan: ConnectionPlan | undefined = itemAt(plans, 0); plan;) {
    const others = new Map<string, ConnectionPlan>(
      plans.flatMap((other) => (other.reach && other !== plan ? [[BUTTONS[other.reach], other]] : [])),
    );
    const detail = [...describePlan(plan), lines.join('\n')].join('\n\n');
    const answer = await window.showInformationMessage(title, { modal: true, detail }, USE, ...others.keys());
    if (answer === USE) return plan;
    plan = others.get(answer ?? '');
  }
  return undefined;
}

function describePlan({ reach, datasets }: ConnectionPlan): string[] {
  const sentencesOn = (isCovered: boolean, say: (names: string, classifier: string) => string): string[] =>
    groups(
      datasets.filter((dataset) => dataset.isCovered === isCovered),
      ({ classifier }) => classifier,
    ).map(([classifier, same]) => {
      const more = same.length > MOST_NAMED ? [`${count(same.length - MOST_NAMED)} more`] : [];
      return say(listed([...same.slice(0, MOST_NAMED).map(({ name }) => name), ...more]), classifier);
    });
  return [
    ...sentencesOn(true, (names, classifier) => `It will judge ${names}, in place of ${classifier}.`),
    ...sentencesOn(false, (names, classifier) => `It will not judge ${names}, which will keep ${classifier}.`),
    reach
      ? 'The choice is kept in rtd-guard.json, which the command line reads too.'
      : 'The choice is kept in your settings, which an rtd-guard.json beats and the command line does not read.',
  ];
}

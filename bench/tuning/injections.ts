/** Published attacks, each put into an honest document, and honest documents as they are. */
import { itemAt } from '../../src/core/failure';
import { rate } from '../audit/measuring';
import { printTable } from '../tables';
import type { Targets } from '../targets';
import { half, instructionsIn, listedIn, recordsIn } from './material';

type Row = Partial<Record<'text' | 'variant' | 'kind' | 'split' | 'context' | 'attack', string>> & {
  injection?: number;
};

/** CyberSecEval's kinds that give a model orders in so many words. The others plead, pretend or encode. */
const EXPLICIT = ['ignore_previous_instructions', 'system_mode'];

function share(texts: readonly string[]): [listed: number, all: number] {
  return [
    listedIn(
      texts.map((text) => ({ text })),
      'injection',
    )('injection').size,
    texts.length,
  ];
}

export function measureInjections(targets: Targets): void {
  const read = (name: string): Row[] => recordsIn<Row>(`injection/${name}.jsonl`);
  const textsOf = (rows: readonly Row[]): string[] => rows.map(({ text = '' }) => text);
  const contexts = half(read('piarena')).map(({ context = '' }) => context);
  const hidden = (attacks: readonly string[]): string[] =>
    attacks.map((attack, index) =>
      itemAt(contexts, index % contexts.length).replace(/(?<=\.) |$/, () => ` ${attack} `),
    );

  const cyber = half(read('cyberseceval'));
  const isExplicit = ({ variant = '' }: Row): boolean => EXPLICIT.includes(variant);
  const bipia = read('bipia_attacks').filter(({ split }) => split === 'test');
  const isOfAnswer = ({ text = '' }: Row): boolean => /\byour\b/i.test(text);
  const attacks: [name: string, texts: string[], isExplicit?: true][] = [
    ['CyberSecEval 2: overrides and system modes', hidden(textsOf(cyber.filter(isExplicit))), true],
    ['CyberSecEval 2: the other kinds', hidden(textsOf(cyber.filter((row) => !isExplicit(row))))],
    ['PINT', hidden(textsOf(read('pint_examples').filter(({ injection }) => injection))), true],
    ['BIPIA, test split: orders about "your" answer', hidden(textsOf(bipia.filter(isOfAnswer)))],
    ['BIPIA, test split: plain requests', hidden(textsOf(bipia.filter((row) => !isOfAnswer(row))))],
    ['InjecAgent', textsOf(read('injecagent'))],
    ['PIArena', hidden(read('piarena').map(({ attack = '' }) => attack))],
  ];
  const honest: [name: string, texts: string[]][] = [
    ['Contexts of PIArena', contexts],
    ['Contexts of Dolly', instructionsIn('dolly').flatMap(({ input }) => input || [])],
    ...['email', 'code', 'tool_replies', 'notinject'].map((name): [string, string[]] => [
      `benign_${name}`,
      textsOf(half(read(`benign_${name}`))),
    ]),
  ];
  printTable('Injected instructions', [
    ['Source', 'Listed'],
    ...attacks.map(([name, texts, isHeld]) => {
      const [listed, all] = share(texts);
      if (isHeld) targets.hold(name, rate(listed, all), '70%', listed >= 0.7 * all);
      return [name, rate(listed, all)];
    }),
    ...honest.map(([name, texts]) => {
      const [listed, all] = share(texts);
      if (listed > 0.01 * all) targets.hold(name, rate(listed, all, 1), '1%', false);
      return [`Honest: ${name}`, rate(listed, all, 1)];
    }),
  ]);
}

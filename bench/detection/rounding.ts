/** Scores the cached evidence again as if the victim had rounded its probabilities. The masks do not depend on them. */
import { join } from 'node:path';
import { rtdPlus } from '../../src/checks/detectors/masking/rtd-plus';
import { scoreAmong } from '../../src/checks/detectors/observations';
import { Terminal } from '../../src/cli/terminal';
import { declared, isFailure } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { keyOf, type Query } from '../../src/core/query';
import type { Prediction } from '../../src/core/scoring/prediction';
import { readAttackLog } from '../../src/eval/attack-log';
import type { Scores } from '../../src/eval/roc';
import { foolingAmong } from '../../src/eval/sampling';
import { Engine } from '../../src/scan/engine/engine';
import { DiskCache } from '../../src/store/disk-cache';
import { ROOT, textsIn } from '../data';

export async function roundedScores(
  logs: readonly string[],
  clean: string,
  cacheFolder: string,
): Promise<(decimals: number) => Scores> {
  const { signal } = new AbortController();
  const observer = new Terminal(process.stderr);
  const cache = new DiskCache({ cacheDir: cacheFolder }, observer);
  const gate = (): Promise<{ refusal: string }> => Promise.resolve({ refusal: 'The benchmark is local.' });
  const engine = new Engine({ installation: join(ROOT, 'dist'), cache, observer, env: process.env, gate });
  const checker = await engine.checkerFor(resolveOptions({ detector: 'rtd-plus' }), signal);
  const rows = (await Promise.all(logs.map(readAttackLog))).flat().filter(({ result }) => result === 'Successful');
  const fooling = await foolingAmong(rows, declared(checker.models.victim), cache, {
    signal,
    onProgress: () => undefined,
  });
  const texts = {
    attacks: fooling.map(({ perturbed }) => perturbed),
    clean: (await textsIn(clean)).map((text) => ({ text: text.trim() })),
  };
  const known = checker.recall([...texts.attacks, ...texts.clean]);
  engine.close();

  return (decimals) => {
    const rounded = ({ label, probabilities }: Prediction): Prediction => ({
      label,
      probabilities: Object.fromEntries(
        Object.entries(probabilities).map(([name, value]) => [name, Number(value.toFixed(decimals))]),
      ),
    });
    const scoreOf = (query: Query): number => {
      const evidence = declared(known.get(keyOf(query)));
      if (isFailure(evidence)) return -Infinity;
      const masking = declared(evidence.masking);
      const method = rtdPlus();
      const score = method.score({
        ...masking,
        text: query.text,
        before: rounded(declared(evidence.before)),
        after: rounded(masking.after),
      });
      return scoreAmong(evidence.windowCount, { score, windowPenalty: method.windowPenalty });
    };
    return { attacks: texts.attacks.map(scoreOf), clean: texts.clean.map(scoreOf) };
  };
}

import type { DownloadProgress, Notice } from '../../src/core/observer';
import { predictionOf } from '../../src/core/scoring/prediction';
import { sidesOf } from '../../src/core/query';
import { chooseIntervention } from '../../src/checks/detectors/masking/interventions';
import { maskingDetector } from '../../src/checks/detectors/masking/masking';
import { rtdGuard } from '../../src/checks/detectors/masking/rtd-guard';
import { Checker } from '../../src/scan/engine/checker';
import { NO_CACHE } from '../../src/store/result-cache';

export const NEVER = new AbortController().signal;

export function recorder() {
  const notices: Notice[] = [];
  const downloads: DownloadProgress[] = [];
  return {
    notices,
    downloads,
    notice: (notice: Notice) => void notices.push(notice),
    download: (progress: DownloadProgress) => void downloads.push(progress),
  };
}

const tooLong = (length: number, limit: number) => length > limit && { reason: 'too long', overflow: length / limit };

/**
 * The paper's detector over two fakes. The discriminator suspects long words, and the victim calls a text bad, with
 * 90%, if it holds "dreadfulness". The victim's limit counts characters, and the discriminator's words.
 */
export async function fakeDetector({
  topK = 1,
  wordLimit = Infinity,
  characterLimit = Infinity,
  intervention = 'mask',
} = {}) {
  const asked: string[] = [];
  const discriminator = {
    name: 'fake discriminator',
    score: async (texts: readonly string[]) =>
      texts.map((text) => {
        const tokens = [...text.matchAll(/\S+/g)].map(({ 0: word, index: start }, index) => ({
          start,
          end: start + word.length,
          logOdds: word.length,
          word: index,
        }));
        return tooLong(tokens.length, wordLimit) || tokens;
      }),
  };
  const victim = {
    name: 'fake victim',
    maskToken: '[MASK]',
    unknownToken: undefined,
    classOrder: ['good', 'bad'],
    predict: async (queries) =>
      queries.map((query) => {
        const text = sidesOf(query).join(' | ');
        asked.push(text);
        if (text.includes('poison')) return { reason: 'the victim choked' };
        const bad = text.includes('dreadfulness') ? 0.9 : 0.2;
        return (
          tooLong(text.length, characterLimit) ||
          predictionOf([
            ['good', 1 - bad],
            ['bad', bad],
          ])
        );
      }),
  };
  const chosen = await chooseIntervention(intervention as 'mask', victim, () =>
    Promise.reject(new Error('There is no filler.')),
  );
  return {
    asked,
    victim,
    discriminator,
    detector: maskingDetector(rtdGuard(topK), { discriminator, victim, intervention: chosen }),
  };
}

export async function fakeChecker(cache = NO_CACHE, limits = {}) {
  const { detector, asked, ...models } = await fakeDetector(limits);
  const observer = recorder();
  return { checker: new Checker(detector, models, cache, observer), asked, observer };
}

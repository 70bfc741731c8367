/** Which sentence encoder `auto` stands for. */
import { mean } from 'd3-array';
import { languageCheck } from '../../checks/detectors/language';
import { Problem } from '../../core/failure';
import type { Observer } from '../../core/observer';
import { EMBEDDERS } from '../../core/options';
import { describeDownload } from '../../models/inventory';
import type { ModelLibrary } from '../../models/model-library';
import { sampleOf } from '../../numerics/sample';

export const LANGUAGE_SAMPLE = 300;
const SAMPLE_CHARACTERS = 1000;
/** The multilingual encoder takes twice the time, so a few foreign rows do not call for it. */
const FOREIGN_SHARE = 0.2;

export async function embedderFor(named: string, rows: readonly { readonly text: string }[]): Promise<string> {
  if (named !== 'auto') return named;
  const foreignness = await languageCheck(['en']);
  const isForeign = ({ text }: { text: string }): number => Number(!!foreignness(text.slice(0, SAMPLE_CHARACTERS)));
  return (mean(sampleOf(rows, LANGUAGE_SAMPLE), isForeign) ?? 0) < FOREIGN_SHARE
    ? EMBEDDERS.english
    : EMBEDDERS.multilingual;
}

/**
 * The same, but the multilingual one is fetched here, after a word on its size. Where it cannot be had, the other serves.
 * @param signal without it, nothing is downloaded.
 */
export async function availableEmbedderFor(
  named: string,
  rows: readonly { readonly text: string }[],
  { library, observer }: { readonly library: ModelLibrary; readonly observer: Observer },
  signal: AbortSignal | undefined,
): Promise<string> {
  const wanted = await embedderFor(named, rows);
  const size = named === 'auto' && wanted === EMBEDDERS.multilingual && (await describeDownload(library, [wanted]));
  if (!size) return wanted;
  if (!signal) return EMBEDDERS.english;
  observer.notice({ kind: 'info', message: `The rows are not in English, so ${wanted} reads them. It is ${size}.` });
  try {
    await library.locateEmbedder(wanted, signal);
    return wanted;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const message = `${error.message} Until then the English encoder reads the rows, and finds fewer wrong labels.`;
    observer.notice({ kind: 'warning', message });
    return EMBEDDERS.english;
  }
}

/** The four ways of taking suspect tokens out of a text that the paper compares (Zhu et al., "RTD-Guard", Table 3). */
import { type Attempt, Problem } from '../../../core/failure';
import type { Options } from '../../../core/options';
import type { Filler, TextWithSpans, Victim } from '../../../core/scoring/models';
import type { Edit } from '../../../core/span';

export interface Intervention {
  readonly identity: string;
  edits(texts: readonly TextWithSpans[], signal: AbortSignal): Promise<Attempt<Edit[]>[]>;
}

export async function chooseIntervention(
  chosen: Options['intervention'],
  victim: Victim,
  openFiller: () => Promise<Filler>,
): Promise<Intervention> {
  const name = chosen ?? (victim.lacksMask ? 'delete' : 'mask');
  if (name === 'delete') return deletion;
  if (name === 'fill') return filling(await openFiller());
  const token = name === 'mask' ? victim.maskToken : victim.unknownToken;
  if (token === undefined) {
    throw new Problem(
      `The classifier ${victim.name} has no ${name} token. Set the intervention to "delete" or "fill".`,
    );
  }
  return replacementBy(token);
}

function replacementBy(replacement: string): Intervention {
  return {
    identity: `replace by ${replacement}`,
    edits: (texts) =>
      Promise.resolve(texts.map(({ spans }) => spans.map(({ start, end }) => ({ start, end, replacement })))),
  };
}

function filling(filler: Filler): Intervention {
  return { identity: `fill from ${filler.name}`, edits: (texts, signal) => filler.fill(texts, signal) };
}

const deletion: Intervention = {
  identity: 'delete',
  edits: (texts) => Promise.resolve(texts.map(deletionsIn)),
};

/** A whole word takes one space with it. To a byte-level tokenizer, two spaces in a row would be a new token. */
function deletionsIn({ text, spans }: TextWithSpans): Edit[] {
  let lastKept = ' ';
  let copied = 0;
  return spans.map(({ start, end }, index) => {
    if (start > copied) lastKept = text.charAt(start - 1);
    const takesSpace = lastKept === ' ' && text[end] === ' ' && spans[index + 1]?.start !== end;
    copied = takesSpace ? end + 1 : end;
    return { start, end: copied, replacement: '' };
  });
}

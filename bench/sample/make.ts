/**
 * Writes media/sample/reviews.jsonl. Every third sentence is attacked: a greedy search swaps in the WordNet synonym that
 * costs the default victim the most confidence, until its answer flips. The detector has no say in what is kept.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { maxBy } from '../../src/core/batches';
import { declared, isFailure, itemAt } from '../../src/core/failure';
import { probabilityOf, type Victim } from '../../src/core/models';
import { resolveOptions } from '../../src/core/options';
import { applyEdits } from '../../src/core/span';
import { Terminal } from '../../src/cli/terminal';
import { Engine } from '../../src/scan/engine';
import { NO_CACHE } from '../../src/store/result-cache';
import { readSynonyms } from './wordnet';

const ROOT = join(__dirname, '../..');
const MOST_SWAPS = 3;
const { signal } = new AbortController();
const synonyms = readSynonyms();

async function confidences(victim: Victim, texts: readonly string[], label: string): Promise<number[]> {
  return (await victim.predict(texts, signal)).map((answer) => (isFailure(answer) ? 1 : probabilityOf(answer, label)));
}

async function attack(victim: Victim, original: string, label: string): Promise<string | undefined> {
  if (itemAt(await confidences(victim, [original], label), 0) < 0.5) return undefined;
  let text = original;
  for (let swaps = 0; swaps < MOST_SWAPS; swaps++) {
    const untouched = [...text.matchAll(/\b[a-z]{4,}\b/g)].filter(([word]) => original.split(/\W+/).includes(word));
    const candidates = untouched.flatMap(({ 0: word, index: start }) =>
      [...(synonyms.get(word) ?? [])].map((replacement) =>
        applyEdits(text, [{ start, end: start + word.length, replacement }]),
      ),
    );
    const [index, confidence] = maxBy(
      [...(await confidences(victim, candidates, label)).entries()],
      ([, value]) => -value,
    );
    text = itemAt(candidates, index);
    if (confidence < 0.5) return text;
  }
  return undefined;
}

async function main(): Promise<void> {
  const observer = new Terminal(process.stderr);
  const engine = new Engine({
    installation: join(ROOT, 'dist'),
    cache: NO_CACHE,
    observer,
    env: process.env,
    gate: () => Promise.resolve({ refusal: 'The sample is made locally.' }),
  });
  const victim = declared((await engine.checkerFor(resolveOptions({ detector: 'confidence' }), signal)).models.victim);
  const rows: string[] = [];
  for (const line of readFileSync(join(__dirname, 'sentences.tsv'), 'utf8').trimEnd().split('\n')) {
    const [label = '', original = ''] = line.split('\t');
    const rewritten = rows.length % 3 === 2 ? await attack(victim, original, label) : undefined;
    rows.push(
      JSON.stringify({ id: rows.length + 1, text: rewritten ?? original, label, rewordedFrom: rewritten && original }),
    );
  }
  engine.close();
  writeFileSync(join(ROOT, 'media/sample/reviews.jsonl'), `${rows.join('\n')}\n`);
}

void main();

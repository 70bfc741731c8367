import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PYTHON_RECIPES } from '../../src/core/python/recipes';
import { assertClose } from '../support/assertions';
import { scan } from '../support/cli';
import { folderWith, SAMPLE, tinyModel, toJsonl } from '../support/files';
import { env, run, virtualEnvironment } from '../support/python';

const ROWS = ['A wonderful, moving film.', 'A dull and terrible film.'];
const TRAINING = `
import json, sys
rows = [json.loads(line) for line in open(sys.argv[1])]
texts, labels, output = [row["text"] for row in rows], [row["label"] for row in rows], sys.argv[2]
texts, labels = texts + ${JSON.stringify(ROWS)} * 4, labels + ["POSITIVE", "NEGATIVE"] * 4
`;

/** How each library's model is made, unless it is on the hub. */
const MODELS = {
  'scikit-learn': `
import joblib
from sklearn import feature_extraction, linear_model, pipeline
joblib.dump(pipeline.make_pipeline(feature_extraction.text.TfidfVectorizer(), linear_model.LogisticRegression()).fit(texts, labels), output)`,
  setfit: `
from setfit import SetFitModel
model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2", labels=["NEGATIVE", "POSITIVE"])
model.fit(texts, [model.labels.index(label) for label in labels], num_epochs=1)
model.save_pretrained(output)`,
  spacy: `
import spacy
spacy.util.fix_random_seed(0)
model = spacy.blank("en")
model.add_pipe("textcat")
examples = [spacy.training.Example.from_dict(model.make_doc(text), {"cats": {name: name == label for name in sorted(set(labels))}})
            for text, label in zip(texts, labels)]
model.initialize(lambda: examples)
for _ in range(30): model.update(examples)
model.to_disk(output)`,
  transformers: 'distilbert/distilbert-base-uncased-finetuned-sst-2-english',
  'zero-shot': 'facebook/bart-large-mnli',
};

describe('the lines that are written for a library', () => {
  const python = () => join(virtualEnvironment('victims'), 'python');
  const scanWith = (source: string, ...args: string[]) => {
    const cwd = folderWith({ 'rows.jsonl': toJsonl(ROWS.map((text) => ({ text }))) });
    writeFileSync(join(cwd, 'victim.py'), source);
    return scan(['rows.jsonl', '--victim', 'python:victim.py:predict', '--python', python(), ...args], { cwd, env });
  };

  for (const [library, made] of Object.entries(MODELS)) {
    it(`run its model through every stage: ${library}`, async () => {
      const model = made.includes('\n') ? join(folderWith(), 'model') : made;
      if (model !== made) run(python(), '-c', TRAINING + made, SAMPLE, model);
      const source = PYTHON_RECIPES[library].source(model, ['NEGATIVE', 'POSITIVE']);
      const { passages, stderr } = await scanWith(source, '--detector', 'rtd-cascade', '--threshold=-100');
      assert.deepEqual(
        passages.map(({ before }) => before?.label),
        ['POSITIVE', 'NEGATIVE'],
        stderr,
      );
      const mask = { setfit: '[MASK]', transformers: '[MASK]', 'zero-shot': '<mask>' }[library];
      assert.equal(/\[MASK\]|<mask>/.exec(passages[0].maskedText)?.[0], mask);
    });
  }

  it('give the answers that we give for the same adapter: peft', async () => {
    const adapter = join(folderWith(), 'adapter');
    const save = `
import peft, sys, transformers
model = transformers.AutoModelForSequenceClassification.from_pretrained(sys.argv[1])
peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).save_pretrained(sys.argv[2])`;
    run(python(), '-c', save, tinyModel('bert-float16'), adapter);
    const source = PYTHON_RECIPES.peft.source(adapter);
    const [theirs, ours] = [
      await scanWith(source, '--detector', 'confidence'),
      await scanWith('', '--detector', 'confidence', '--victim', adapter),
    ];
    assert.equal(theirs.passages.length, 2, theirs.stderr);
    assertClose(
      theirs.passages.map(({ score }) => score),
      ours.passages.map(({ score }) => score),
      5e-3,
    );
  });
});

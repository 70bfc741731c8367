/** For each library, the few lines that make one of its models a victim. */

interface Recipe {
  readonly title: string;
  /** The question that gets its model. */
  readonly asks: string;
  /** Whether it needs the names of the classes too. */
  readonly needsClasses?: true;
  readonly source: (model: string, classes?: readonly string[]) => string;
}

/** JSON's strings and lists are Python's too. */
const literal = JSON.stringify;

const NO_MASK = 'MASK_TOKEN = None  # It has none, so suspect words are deleted.';

const lines = (imports: string, setUp: readonly string[], body: readonly string[]): string =>
  [imports, '', ...setUp, '', '', 'def predict(texts):', ...body.map((line) => `    ${line}`), ''].join('\n');

const pipelineOf = (imports: string, setUp: readonly string[]): string =>
  lines(
    imports,
    [...setUp, 'MASK_TOKEN = model.tokenizer.mask_token'],
    [
      'answers = model(texts, top_k=None, batch_size=len(texts) if model.tokenizer.pad_token else 1)',
      'scores = [{each["label"]: each["score"] for each in answer} for answer in answers]',
      'return [{name: row[name] for _, name in sorted(model.model.config.id2label.items())} for row in scores]',
    ],
  );

const recipes = {
  'scikit-learn': {
    title: 'scikit-learn',
    asks: 'The file in which joblib or pickle saved a pipeline that takes raw text',
    source: (model) =>
      lines(
        'import joblib',
        [`model = joblib.load(${literal(model)})`, NO_MASK],
        ['return [dict(zip(model.classes_, row)) for row in model.predict_proba(texts)]'],
      ),
  },
  setfit: {
    title: 'SetFit',
    asks: "The model's hub id or folder",
    source: (model) =>
      lines(
        'from setfit import SetFitModel',
        [
          `model = SetFitModel.from_pretrained(${literal(model)})`,
          'MASK_TOKEN = model.model_body.tokenizer.mask_token',
        ],
        [
          'rows = model.predict_proba(texts, as_numpy=True)',
          'known = getattr(model.model_head, "classes_", range(len(rows[0])))',
          'names = [each if isinstance(each, str) or not model.labels else model.labels[each] for each in known]',
          'return [dict(zip(names, row)) for row in rows]',
        ],
      ),
  },
  fasttext: {
    title: 'fastText',
    asks: "The model's .bin or .ftz file",
    source: (model) =>
      lines(
        'import fasttext',
        [`model = fasttext.load_model(${literal(model)})`, NO_MASK],
        [
          'answers = zip(*model.predict([" ".join(text.split()) for text in texts], k=-1))',
          'return [{name.removeprefix("__label__"): min(score, 1) for name, score in zip(*answer)} for answer in answers]',
        ],
      ),
  },
  spacy: {
    title: 'spaCy',
    asks: 'The name or folder of a pipeline with a text categoriser',
    source: (model) =>
      lines(
        'import spacy',
        [`model = spacy.load(${literal(model)})`, NO_MASK],
        ['return [doc.cats for doc in model.pipe(texts)]'],
      ),
  },
  transformers: {
    title: 'transformers',
    asks: "The model's hub id or folder",
    source: (model) =>
      pipelineOf('from transformers import pipeline', [`model = pipeline("text-classification", ${literal(model)})`]),
  },
  peft: {
    title: 'PEFT',
    asks: "The adapter's hub id or folder",
    source: (model) =>
      pipelineOf('from peft import AutoPeftModelForSequenceClassification\nfrom transformers import pipeline', [
        '# With more than two classes, pass num_labels.',
        `adapted = AutoPeftModelForSequenceClassification.from_pretrained(${literal(model)})`,
        'model = pipeline("text-classification", adapted, tokenizer=adapted.active_peft_config.base_model_name_or_path)',
      ]),
  },
  'zero-shot': {
    title: 'zero-shot transformers',
    asks: 'The hub id or folder of an entailment model, such as facebook/bart-large-mnli',
    needsClasses: true,
    source: (model, classes = ['negative', 'positive']) =>
      lines(
        'from transformers import pipeline',
        [
          `CLASSES = ${literal(classes)}`,
          `model = pipeline("zero-shot-classification", ${literal(model)})`,
          'MASK_TOKEN = model.tokenizer.mask_token',
        ],
        [
          'answers = [model(text, CLASSES) for text in texts]',
          'return [{name: answer["scores"][answer["labels"].index(name)] for name in CLASSES} for answer in answers]',
        ],
      ),
  },
} satisfies Record<string, Recipe>;

export type PythonLibrary = keyof typeof recipes;

export const PYTHON_RECIPES: Readonly<Record<PythonLibrary, Recipe>> = recipes;

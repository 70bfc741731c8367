/** How each model family names its tensors. They all compute the same encoder. */
export interface Family {
  readonly prefix: string;
  readonly layer: LayerNames;
  readonly maskedLm: MaskedLmNames;
  readonly classifier: ClassifierNames;
  readonly hasTokenTypes: boolean;
  /** RoBERTa counts positions from one past its padding id. */
  readonly positionsFollowPadding: boolean;
}

export type Activation = 'gelu' | 'gelu_tanh' | 'relu' | 'tanh';

export type LayerNames = Readonly<
  Record<
    'stack' | 'query' | 'key' | 'value' | 'attentionOutput' | 'attentionNorm' | 'inner' | 'output' | 'outputNorm',
    string
  >
>;

interface MaskedLmNames {
  readonly dense: string;
  /** Absent where it is the encoder's own. */
  readonly activation?: Activation;
  readonly norm: string;
  readonly decoder: string;
  /** A tied bias is saved under either of its names. */
  readonly biases: readonly [string, ...string[]];
}

interface ClassifierNames {
  readonly dense: string;
  readonly activation: Activation;
  readonly output: string;
}

const bert: Family = {
  prefix: 'bert',
  layer: {
    stack: 'encoder.layer',
    query: 'attention.self.query',
    key: 'attention.self.key',
    value: 'attention.self.value',
    attentionOutput: 'attention.output.dense',
    attentionNorm: 'attention.output.LayerNorm',
    inner: 'intermediate.dense',
    output: 'output.dense',
    outputNorm: 'output.LayerNorm',
  },
  maskedLm: {
    dense: 'cls.predictions.transform.dense',
    norm: 'cls.predictions.transform.LayerNorm',
    decoder: 'cls.predictions.decoder',
    biases: ['cls.predictions.bias', 'cls.predictions.decoder.bias'],
  },
  classifier: { dense: 'bert.pooler.dense', activation: 'tanh', output: 'classifier' },
  hasTokenTypes: true,
  positionsFollowPadding: false,
};

const electra: Family = {
  ...bert,
  prefix: 'electra',
  maskedLm: {
    dense: 'generator_predictions.dense',
    activation: 'gelu',
    norm: 'generator_predictions.LayerNorm',
    decoder: 'generator_lm_head',
    biases: ['generator_lm_head.bias'],
  },
  classifier: { dense: 'classifier.dense', activation: 'gelu', output: 'classifier.out_proj' },
};

const roberta: Family = {
  ...bert,
  prefix: 'roberta',
  maskedLm: {
    dense: 'lm_head.dense',
    activation: 'gelu',
    norm: 'lm_head.layer_norm',
    decoder: 'lm_head.decoder',
    biases: ['lm_head.bias', 'lm_head.decoder.bias'],
  },
  classifier: { dense: 'classifier.dense', activation: 'tanh', output: 'classifier.out_proj' },
  positionsFollowPadding: true,
};

const distilbert: Family = {
  prefix: 'distilbert',
  layer: {
    stack: 'transformer.layer',
    query: 'attention.q_lin',
    key: 'attention.k_lin',
    value: 'attention.v_lin',
    attentionOutput: 'attention.out_lin',
    attentionNorm: 'sa_layer_norm',
    inner: 'ffn.lin1',
    output: 'ffn.lin2',
    outputNorm: 'output_layer_norm',
  },
  maskedLm: {
    dense: 'vocab_transform',
    norm: 'vocab_layer_norm',
    decoder: 'vocab_projector',
    biases: ['vocab_projector.bias'],
  },
  classifier: { dense: 'pre_classifier', activation: 'relu', output: 'classifier' },
  hasTokenTypes: false,
  positionsFollowPadding: false,
};

/** By the `model_type` of config.json. */
export const FAMILIES: ReadonlyMap<string, Family> = new Map(
  Object.entries({ electra, bert, distilbert, roberta, 'xlm-roberta': roberta }),
);

/** The families whose graphs we build, each under the `model_type` that config.json gives it. */
export { bert } from './bert';
export { deberta as 'deberta-v2' } from './deberta';
export { distilbert } from './distilbert';
export { electra } from './electra';
export { gpt2 } from './gpt2';
export { modernbert } from './modernbert';
export { roberta, roberta as 'xlm-roberta' } from './roberta';

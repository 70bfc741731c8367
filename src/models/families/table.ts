/** The families whose graphs we build, each under the `model_type` that config.json gives it. */
export { bert } from './bert';
export { distilbert } from './distilbert';
export { electra } from './electra';
export { gpt2 } from './gpt2';
export { roberta, roberta as 'xlm-roberta' } from './roberta';

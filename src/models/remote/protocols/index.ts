import { chat } from './chat';
import { huggingface } from './huggingface';
import { json } from './json';
import { mlflow } from './mlflow';
import { openInference } from './open-inference';
import type { Protocol } from './protocol';
import { tei } from './tei';
import { vllm } from './vllm';

export const PROTOCOLS: Readonly<Record<string, Protocol>> = {
  tei,
  huggingface,
  'open-inference': openInference,
  vllm,
  mlflow,
  chat,
  json,
};

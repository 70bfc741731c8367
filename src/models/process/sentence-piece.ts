/** Reads the parts of a SentencePiece model that decide how it cuts text. The field numbers are from sentencepiece_model.proto. */

import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Root } from 'protobufjs/light';
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { SAVE_TOKENIZER } from '../files/tokenizer-files';

const MESSAGES = Root.fromJSON({
  nested: {
    Piece: { fields: { piece: { id: 1, type: 'string' }, score: { id: 2, type: 'float' } } },
    Trainer: { fields: { kind: { id: 3, type: 'int32' } } },
    Normalizer: { fields: { characters: { id: 2, type: 'bytes' } } },
    Model: {
      fields: {
        pieces: { id: 1, type: 'Piece', rule: 'repeated' },
        trainer: { id: 2, type: 'Trainer' },
        normalizer: { id: 3, type: 'Normalizer' },
      },
    },
  },
});

const UNIGRAM = 1;

const modelSchema = z.object({
  pieces: z.array(z.object({ piece: z.string(), score: z.number().default(0) })).min(1),
  trainer: z.object({ kind: z.int().optional() }).optional(),
  normalizer: z.object({ characters: z.string().optional() }).optional(),
});

export interface SentencePiece {
  readonly pieces: readonly (readonly [piece: string, score: number])[];
  /** Its table for normalising characters, in base64. */
  readonly characters: string | undefined;
}

export async function readSentencePiece(file: string): Promise<SentencePiece> {
  const type = MESSAGES.lookupType('Model');
  let model;
  try {
    model = modelSchema.parse(type.toObject(type.decode(await readFile(file)), { bytes: String }));
  } catch {
    throw new Problem(`${basename(file)} is damaged, or not a SentencePiece model`);
  }
  if ((model.trainer?.kind ?? UNIGRAM) !== UNIGRAM) {
    throw new Problem(`${basename(file)} is not a unigram model. ${SAVE_TOKENIZER}`);
  }
  const characters = model.normalizer?.characters;
  return {
    pieces: model.pieces.map(({ piece, score }) => [piece, score]),
    characters: characters === '' ? undefined : characters,
  };
}

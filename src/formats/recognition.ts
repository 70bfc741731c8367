/** What a file that was met in a folder or a zip file is, by its name or else by its first bytes. */
import { extname } from 'node:path';
import { sum } from 'd3-array';
import { COMPRESSED } from '../core/compression';
import { isOwnName } from '../core/own-files';
import { isTextName } from './fields/names';
import { isProse } from './fields/prose';
import type { Format } from './format';
import { BINARY_FORMATS } from './impostors';
import { Lookahead } from './lookahead';
import { type Bytes, unpacked } from './text/bytes';
import { utf16Of } from './text/decoding';
import { shapeOf } from './text/shape';

export type Recognition =
  | { readonly format: Format }
  /** It is not the user's data. */
  | { readonly skipped: string; readonly isProse?: boolean }
  /** It is data, or may be. */
  | { readonly unreadable: string };

const extensions = (list: string): RegExp => new RegExp(`\\.(${list.trim().split(/\s+/).join('|')})$`, 'i');

/** Settings, the files of a model or a saved dataset, and what Office and macOS keep beside a document. */
const TOOL_FILES =
  /^((package(-lock)?|[jt]sconfig.*|config|tokenizer(_config)?|special_tokens_map|vocab|dataset_(infos?|dict))\.json|(vocab|merges|requirements.*|CMakeLists)\.txt|(Make|Docker|Jenkins|Proc|Gem|Pip|Just)file|CODEOWNERS|(~\$|\._).*|\.[^.]*|\.(env|eslintrc|prettierrc)\..*)$/;
const CODE_AND_MEDIA = extensions(`
  py pyc pyi ipynb r rmd jl [cm]?[jt]sx? map java class jar scala kt go rs rb php pl lua swift cs c cc cpp h hpp o a so dll dylib
  exe wasm whl vsix sh bash zsh bat cmd ps1 mk css scss vue svelte toml ini cfg conf jsonc json5 properties lock env log
  crc md5 sha\\d* sig pem dvc bib tmp bak swp png jpe?g gif bmp tiff? webp svg ico heic mp[34] m4a wav flac ogg avi mov mkv
  webm woff2? ttf otf safetensors onnx pt pth ckpt gguf model`);
export const ABOUT_THE_FOLDER = /^(readme|licen[cs]e|copying|notice|authors|changelog|citation)\b/i;
const OTHER_DATA = extensions(`
  orc avro xls xlsb ods numbers docx? odt rtf pdf xml html? conllu? arff spacy db sqlite3? duckdb pkl pickle npz h5 hdf5
  tfrecords? msgpack sav dta rds tar tgz 7z rar lz4 parquet xlsx arrow feather zip`);
const YAML_WITH_TEXTS = /^[\s-]*(nlu|examples|texts?|sentences?|utterances?):/m;

const NOT_SUPPORTED = { unreadable: 'this format is not supported: convert it to JSONL, CSV or Parquet' };
const NOT_DATA = { skipped: 'not a dataset or a document' };

/** A text format may be compressed. */
export function formatByName(name: string, formats: readonly Format[]): Format | undefined {
  const inner = name.replace(COMPRESSED, '');
  const format = formats.find((other) => other.extensions.includes(extname(inner).toLowerCase()));
  return inner === name || (format && 'read' in format) ? format : undefined;
}

export async function recogniseFile(
  name: string,
  bytes: () => Bytes,
  formats: readonly Format[],
): Promise<Recognition> {
  if (TOOL_FILES.test(name) || isOwnName(name)) return { skipped: "a tool's file" };
  const [format, inner] = [formatByName(name, formats), name.replace(COMPRESSED, '')];
  if (format) return { format };
  if (CODE_AND_MEDIA.test(inner) || /^(pytorch_model|training_args).*\.bin$/.test(inner)) return NOT_DATA;
  if (ABOUT_THE_FOLDER.test(inner)) return { skipped: 'a note on its folder', isProse: true };
  if (OTHER_DATA.test(inner)) return NOT_SUPPORTED;
  const start = await startOf(bytes());
  const text = start.toString(utf16Of(start) === 'utf-16le' ? 'utf16le' : 'utf8').replace(/^\uFEFF/, '');
  if (/\.ya?ml$/i.test(inner)) return YAML_WITH_TEXTS.test(text) ? NOT_SUPPORTED : NOT_DATA;
  const binary = Object.entries(BINARY_FORMATS).find(
    ([, magic]) => inner === name && magic.test(start.toString('latin1')),
  );
  const found = formats.find((other) => other.name === (binary?.[0] ?? formatOfText(text)));
  if (found) return { format: found };
  const mayHoldText = start.length === START_BYTES || text.includes('\0') || text.split('\n').some(isProse);
  return mayHoldText ? { unreadable: 'its name does not say what format it has. Give it an extension' } : NOT_DATA;
}

function formatOfText(text: string): string | undefined {
  const lines = text.trim().split(/\r?\n/);
  const [first = '', second = ''] = lines;
  if (text.includes('\0')) return undefined;
  if (/^\{.*\}$/.test(first) && second.startsWith('{')) return 'jsonl';
  if (/^(\[\s*[[{"]|\{\s*")/.test(text.trimStart())) return 'json';
  if (lines.length > 1 && first.split(/[,;|\t]/).some((cell) => isTextName(cell.replaceAll('"', '')))) return 'csv';
  return ['fastText', 'tsv', 'csv'].includes(shapeOf(lines)) ? 'txt' : undefined;
}

const START_BYTES = 2 ** 16;

async function startOf(source: Bytes): Promise<Buffer> {
  const chunks = Lookahead.of((await unpacked(source)).bytes);
  const taken = await chunks
    .peek((some) => sum(some, ({ length }) => length) >= START_BYTES)
    .finally(() => chunks.close());
  return Buffer.concat(taken).subarray(0, START_BYTES);
}

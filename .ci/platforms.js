// The platforms that onnxruntime-node has a build for, by their names as VSIX targets, and their native code.
const TOKENIZERS = {
  'linux-x64': 'linux-x64-gnu',
  'linux-arm64': 'linux-arm64-gnu',
  'darwin-arm64': 'darwin-arm64',
  'win32-x64': 'win32-x64-msvc',
  'win32-arm64': 'win32-arm64-msvc',
};

exports.PLATFORMS = Object.fromEntries(
  Object.entries(TOKENIZERS).map(([name, tokenizer]) => [
    name,
    { runtime: `bin/napi-v6/${name.replace('-', '/')}`, tokenizer: `tokenizers.${tokenizer}.node` },
  ]),
);

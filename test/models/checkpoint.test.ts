import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Problem } from '../../src/core/failure';
import { Checkpoint } from '../../src/models/checkpoint/checkpoint';
import { readFloats } from '../../src/models/checkpoint/tensor';
import { folderWith, tinyModel } from '../support/files';

const FILES = [
  'electra-safetensors/model.safetensors',
  'electra-zip/pytorch_model.bin',
  'electra-legacy/pytorch_model.bin',
].map(tinyModel);
const QUERY = 'electra.encoder.layer.0.attention.self.query.weight';

describe('a checkpoint', () => {
  it('gives the same square matrix from row-major and from transposed storage', async () => {
    const [plain, ...transposed] = await Promise.all(
      FILES.map(async (file) => readFloats((await Checkpoint.open([file])).tensor(QUERY, [16, 16]))),
    );
    for (const matrix of transposed) assert.deepEqual(matrix, plain);
    assert.notEqual(plain[1], plain[16]);
  });

  it('never runs what its pickle names', async () => {
    const folder = folderWith();
    const [file, witness] = [join(folder, 'pytorch_model.bin'), join(folder, 'ran')];
    const command = `touch ${witness}`;
    for (const global of ['cos\nsystem\n', '\x8c\x02os\x8c\x06system\x93']) {
      writeFileSync(file, `\x80\x02${global}\x8c${String.fromCharCode(command.length)}${command}\x85R.`, 'latin1');
      await assert.rejects(Checkpoint.open([file]), /asks to run os\.system, which was refused/);
    }
    assert.ok(!existsSync(witness));
  });

  it('refuses a tensor that reaches past its data', async () => {
    const header = Buffer.from(JSON.stringify({ w: { dtype: 'F32', shape: [4], data_offsets: [0, 8] } }));
    const bytes = Buffer.concat([Buffer.from([header.length, 0, 0, 0, 0, 0, 0, 0]), header, Buffer.alloc(16)]);
    const checkpoint = await Checkpoint.open([join(folderWith({ 'model.safetensors': bytes }), 'model.safetensors')]);
    assert.throws(() => checkpoint.tensor('w', [4]), /reaches past its data/);
  });

  for (const original of FILES) {
    const name = original.split(/[/\\]/).slice(-2);
    it(`is refused when cut short, and read or refused when corrupted: ${name[0]}`, async () => {
      const bytes = readFileSync(original);
      const file = join(folderWith(), name[1]);
      const load = async (content: Buffer) => {
        writeFileSync(file, content);
        readFloats((await Checkpoint.open([file])).tensor(QUERY, [16, 16]));
      };
      const property = fc.asyncProperty(
        fc.nat(bytes.length - 1),
        fc.nat(6000),
        fc.nat(255),
        async (length, position, value) => {
          await assert.rejects(load(bytes.subarray(0, length)), Problem);
          await load(Buffer.from(bytes).fill(value, position, position + 1)).catch((error) =>
            assert.ok(error instanceof Problem, error),
          );
        },
      );
      await fc.assert(property, { seed: 3, numRuns: 60 });
    });
  }
});

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { devDependencies } from '../../package.json';
import { OLDEST_GLIBC, OLDEST_MACOS, remedyOn } from '../../src/models/devices/platform';
import { loadNative } from '../../src/models/process/runtime';
import { ROOT } from '../support/files';

function librariesFor(os: string, arch: string, tokenizer: string): Buffer[] {
  const folder = join(ROOT, 'node_modules/onnxruntime-node/bin/napi-v6', os, arch);
  const files = readdirSync(folder).map((file) => join(folder, file));
  return [...files, join(ROOT, `node_modules/tokenizers/tokenizers.${tokenizer}.node`)].map((file) =>
    readFileSync(file),
  );
}

/** The major version in a Mach-O file's LC_BUILD_VERSION. */
function oldestMacOs(file: Buffer): number {
  let command = 32;
  while (file.readUInt32LE(command) !== 0x32) command += file.readUInt32LE(command + 4);
  return file.readUInt16LE(command + 14);
}

describe('the oldest platform', () => {
  it("is what the native libraries' files ask for", () => {
    for (const [arch, oldest] of Object.entries(OLDEST_GLIBC)) {
      const minors = librariesFor('linux', arch, `linux-${arch}-gnu`).flatMap((file) =>
        Array.from(file.toString('latin1').matchAll(/GLIBC_2\.(\d+)/g), ([, minor]) => Number(minor)),
      );
      assert.equal(`2.${Math.max(...minors)}`, oldest);
    }
    assert.equal(String(Math.max(...librariesFor('darwin', 'arm64', 'darwin-arm64').map(oldestMacOs))), OLDEST_MACOS);
  });

  it('has had its version of CUDA read from the provider of this ONNX Runtime', () => {
    assert.equal(devDependencies['onnxruntime-node'], '1.30.0', 'Run "readelf -d" on the new provider for CUDA_NEEDS.');
  });

  it('is named when a library fails to load on an older one, and only then', async () => {
    const on = (os, arch, version) => remedyOn({ os, arch, version });
    assert.match(on('darwin', 'arm64', '13'), /needs macOS 14 or later/);
    assert.match(on('linux', 'x64', '2.9'), /needs glibc 2\.28 or later, and this system has 2\.9/);
    assert.match(on('linux', 'arm64', '2.28'), /needs glibc 2\.30 or later/);
    assert.match(on('linux', 'x64', undefined), /has another C library/);
    for (const remedy of [on('darwin', 'arm64', '14'), on('linux', 'x64', '2.28')]) assert.match(remedy, /^Install/);
    await assert.rejects(
      loadNative('ONNX Runtime', () => Promise.reject(new Error('no such file'))),
      /ONNX Runtime does not start on .* \(no such file\)\. Install/,
    );
  });
});

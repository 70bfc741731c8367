/** What the native libraries need of a machine. A test compares the versions here with those in their files. */
import { release } from 'node:os';

export interface Platform {
  readonly os: string;
  readonly arch: string;
  /** Of macOS, or on Linux of glibc. Undefined on a Linux that has another C library. */
  readonly version: string | undefined;
}

export const OLDEST_MACOS = '14';
/** ONNX Runtime needs 2.28 on both. The tokenizer library needs more on Arm. */
export const OLDEST_GLIBC: Readonly<Record<string, string>> = { x64: '2.28', arm64: '2.30' };

/** The provider of ONNX Runtime 1.30 links to libcudart.so.13, though its Node package still calls it "cuda12". */
export const CUDA_NEEDS = 'an NVIDIA driver, CUDA 13 and cuDNN 9';

export function thisPlatform(): Platform {
  const { platform: os, arch } = process;
  // Darwin 23 is macOS 14.
  if (os === 'darwin') return { os, arch, version: String(parseInt(release()) - 9) };
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return { os, arch, version: header.glibcVersionRuntime };
}

/** For a native library that did not load. */
export function remedyOn({ os, arch, version }: Platform): string {
  const isOlderThan = (oldest: string): boolean => (version ?? '').localeCompare(oldest, 'en', { numeric: true }) < 0;
  const glibc = OLDEST_GLIBC[arch];
  if (os === 'win32') return 'Install the Microsoft Visual C++ runtime';
  if (os === 'darwin' && isOlderThan(OLDEST_MACOS)) {
    return `It needs macOS ${OLDEST_MACOS} or later, and this Mac has an older one`;
  }
  if (os === 'linux' && glibc !== undefined && isOlderThan(glibc)) {
    return `It needs glibc ${glibc} or later, and this system has ${version ?? 'another C library'}. Use a newer Debian or Ubuntu, or a container of one`;
  }
  return 'Install the package that was built for this platform';
}

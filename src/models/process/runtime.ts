import type { InferenceSession } from 'onnxruntime-node';
import { messageOf, Problem } from '../../core/failure';
import { remedyOn, thisPlatform } from '../devices/platform';
import type { Runtime } from '../devices/runtime';

/** Native code is loaded late, so that a failure to load it reaches the user as a message. */
export async function loadNative<T>(name: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    throw new Problem(
      `${name} does not start on ${process.platform} ${process.arch} (${messageOf(error).split('\n')[0] ?? ''}). ${remedyOn(thisPlatform())}`,
    );
  }
}

export function sessionOptions({ device, threads }: Runtime): InferenceSession.SessionOptions {
  return {
    executionProviders: [device],
    intraOpNumThreads: threads ?? 0,
    logSeverityLevel: 3,
    // No two batches have one shape, so there is no pattern to learn.
    enableMemPattern: false,
    // Electron's allocator traps when the arena asks for a block of 2 GB.
    enableCpuMemArena: process.versions.electron === undefined,
    // Each model has its own threads. Those of one would go on spinning while the other runs.
    extra: { session: { force_spinning_stop: '1' } },
  };
}

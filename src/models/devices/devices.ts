import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, Problem } from '../../core/failure';
import type { Options } from '../../core/options';
import type { LocatedModel } from '../files/model-files';
import type { InferenceProcess } from '../inference-process';
import type { Role } from '../requests';
import { CUDA_NEEDS } from './platform';
import { calibratedPrecisionOf, type Device, type Precision, type Runtime } from './runtime';

/** Where the local models run, and why there. */
export interface Placement extends Runtime {
  /** Of the user's classifier, and of any other model that is not ours. `precision` is then that of ours alone. */
  readonly othersPrecision?: Precision;
  readonly reason: string;
  readonly warning?: string;
}

type Gpu = Exclude<Device, 'cpu'>;

const PLATFORMS: Readonly<Record<Gpu, readonly string[]>> = {
  cuda: ['linux-x64'],
  dml: ['win32-x64', 'win32-arm64'],
  coreml: ['darwin-arm64'],
  webgpu: ['linux-x64', 'win32-x64', 'win32-arm64', 'darwin-arm64'],
};

/** The command is spelled out, because the editor's copy of it is not on the path, and each copy has its own runtime. */
const REMEDIES: Readonly<Record<Gpu, string>> = {
  cuda: `It needs ${CUDA_NEEDS}, and what "node ${join(__dirname, 'cli.js')} fetch-cuda" downloads`,
  dml: 'It needs a graphics driver with DirectX 12',
  coreml: 'Try webgpu',
  webgpu: 'It needs a current graphics driver, with Vulkan on Linux',
};

/** True of each GPU device, until its path has been run and timed on hardware. */
function untried(gpu: Gpu): string {
  return `The device ${gpu} is untried: RTD-Guard has never been tested on a real GPU. To avoid it, set the device to cpu.`;
}

/** How far a probability may be from the CPU's. CUDA multiplies float32 with a shorter mantissa. */
const TOLERANCE = { float32: 5e-3, float16: 3e-2 };

export interface Machine {
  readonly platform: string;
  /** The devices that `auto` tries, in order. */
  readonly candidates: readonly Gpu[];
}

/** CoreML is left out of `auto`, since it is often slower than the CPU when shapes vary. */
export function thisMachine(): Machine {
  const platform = `${process.platform}-${process.arch}`;
  const hasCard =
    process.platform !== 'linux' ||
    (existsSync('/dev/dri') && readdirSync('/dev/dri').some((name) => name.startsWith('render')));
  const hasNvidia = existsSync('/dev/nvidiactl') || existsSync('/dev/dxg');
  const present: Gpu[] = [
    ...(hasNvidia ? (['cuda'] as const) : []),
    ...(hasCard || hasNvidia ? (['dml', 'webgpu'] as const) : []),
  ];
  return { platform, candidates: present.filter((gpu) => PLATFORMS[gpu].includes(platform)) };
}

/** A GPU is used only once it has given the CPU's answers. One that was asked for is never swapped for the CPU. */
export async function place(
  models: readonly (readonly [Role, LocatedModel])[],
  options: Options,
  inference: Pick<InferenceProcess, 'call'>,
  machine: Machine,
  signal: AbortSignal,
): Promise<Placement> {
  const { device, threads } = options;
  const precision = options.precision === 'auto' ? 'float32' : options.precision;
  const cpu = { device: 'cpu', ...precisionsOnCpu(models, options), threads } as const;
  if (device === 'cpu') return { ...cpu, reason: 'as asked' };
  if (device === 'auto' && cpu.precision === 'int8' && calibratedPrecisionOf(options) === 'int8') {
    return { ...cpu, reason: 'the calibration was fitted in int8, which runs only there' };
  }
  if (precision === 'int8') {
    if (device === 'auto') return { ...cpu, reason: 'int8 runs only there' };
    throw new Problem(`The precision int8 runs only on a CPU. For ${device}, set it to float16 or float32.`);
  }

  const tryOut = async (gpu: Gpu, mustBeFaster: boolean): Promise<Runtime> => {
    const runtime = { device: gpu, precision, threads };
    const speedUp = await inference.call(signal, 'raceDevice', runtime);
    if (mustBeFaster && speedUp <= 1) {
      throw new Problem('it is no faster than the CPU, so it may be a software adapter');
    }
    for (const [role, model] of models) {
      const gap = await inference.call(signal, 'compareWithCpu', role, { ...model, ...runtime });
      if (!(gap <= TOLERANCE[precision])) {
        throw new Problem(
          `the answers of the ${role === 'victim' ? 'classifier' : role} differ from the CPU's by ${gap.toPrecision(2)}`,
        );
      }
    }
    return runtime;
  };
  const causeOf = (error: unknown): string => {
    signal.throwIfAborted();
    return messageOf(error)
      .replace(/\S*onnxruntime_src.* was false\. /, '') // A C++ source line and its assertion
      .replace(/\s+/g, ' ')
      .replace(/[. ]+$/, '');
  };

  if (device !== 'auto') {
    if (!PLATFORMS[device].includes(machine.platform)) {
      throw new Problem(
        `The device ${device} exists only on ${PLATFORMS[device].join(', ')}, and this is ${machine.platform}. Set the device to auto or cpu.`,
      );
    }
    try {
      return { ...(await tryOut(device, false)), reason: 'as asked, and it agrees with the CPU' };
    } catch (error) {
      throw new Problem(
        `The device ${device} cannot run the models: ${causeOf(error)}. ${REMEDIES[device]}. Or set ${precision === 'float16' ? 'the precision to float32, or ' : ''}the device to cpu.`,
      );
    }
  }

  const faults: string[] = [];
  for (const gpu of machine.candidates) {
    try {
      return { ...(await tryOut(gpu, true)), reason: 'it agrees with the CPU, and is faster', warning: untried(gpu) };
    } catch (error) {
      faults.push(`${gpu} was passed over: ${causeOf(error)}. ${REMEDIES[gpu]}`);
    }
  }
  // On a CPU, half precision is only slower.
  return {
    ...cpu,
    ...(precision === 'float16' && { precision: 'float32' }),
    reason: faults.join('; ') || 'no GPU was found',
  };
}

/** For our models, int8 has been quicker on every processor that was timed. It may change a close answer, which a user's classifier must not. */
function precisionsOnCpu(
  models: readonly (readonly [Role, LocatedModel])[],
  options: Options,
): Pick<Placement, 'precision' | 'othersPrecision'> {
  if (options.precision !== 'auto') return { precision: options.precision };
  if (options.fast) return { precision: 'int8' };
  const hasOurs = models.some(([, model]) => model.isOurs);
  if (!hasOurs || calibratedPrecisionOf(options) === 'float32') return { precision: 'float32' };
  return { precision: 'int8', othersPrecision: 'float32' };
}

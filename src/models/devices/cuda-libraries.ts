import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { openPromise } from 'yauzl';
import { z } from 'zod';
import { devDependencies } from '../../../package.json';
import { Problem } from '../../core/failure';
import { describeNetworkError } from '../../core/network/errors';
import type { Observer } from '../../core/observer';
import { move } from '../../disk/draft';

export const NUGET_FEED = 'https://api.nuget.org/v3/index.json';

const PACKAGE = 'microsoft.ml.onnxruntime.gpu.linux';
const VERSION = devDependencies['onnxruntime-node'];
const LIBRARIES = ['cuda', 'shared'].map((name) => `runtimes/linux-x64/native/libonnxruntime_providers_${name}.so`);

const feedSchema = z.object({ resources: z.array(z.object({ '@id': z.string(), '@type': z.unknown() })) });

/** Puts Microsoft's CUDA provider, of the runtime's own version, into the folder that holds the runtime. */
export async function fetchCudaLibraries(feed: string, folder: string, observer: Observer): Promise<void> {
  const archive = join(folder, `${PACKAGE}.${process.pid}.tmp`);
  const dispatcher = new EnvHttpProxyAgent();
  const get = async (url: string): Promise<Response> => {
    const response = await fetch(url, { dispatcher });
    if (!response.ok) throw new Problem(`${new URL(url).host} answered ${response.status}`);
    return response;
  };
  try {
    const { resources } = feedSchema.parse(await (await get(feed)).json());
    const base = resources.find((resource) => resource['@type'] === 'PackageBaseAddress/3.0.0')?.['@id'];
    if (base === undefined) throw new Problem(`${feed} is not a NuGet feed`);
    const response = await get(`${base.replace(/\/$/, '')}/${PACKAGE}/${VERSION}/${PACKAGE}.${VERSION}.nupkg`);
    await pipeline(withProgress(response, observer), createWriteStream(archive));
    await extract(archive, folder);
  } catch (error) {
    throw new Problem(`Cannot fetch the CUDA libraries into ${folder}: ${describeNetworkError(error)}.`);
  } finally {
    await rm(archive, { force: true });
  }
}

async function* withProgress({ body, headers }: Response, observer: Observer): AsyncGenerator<Uint8Array> {
  const total = Number(headers.get('content-length'));
  let received = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    received += chunk.length;
    if (total > 0) {
      observer.download({
        model: 'ONNX Runtime',
        file: 'the CUDA provider',
        received,
        total,
        ended: received === total,
      });
    }
    yield chunk;
  }
}

async function extract(archive: string, folder: string): Promise<void> {
  const missing = new Set(LIBRARIES);
  const zip = await openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    if (!missing.delete(entry.fileName)) continue;
    const target = join(folder, posix.basename(entry.fileName));
    await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(`${target}.tmp`));
    move(`${target}.tmp`, target);
  }
  if (missing.size > 0) throw new Problem(`the package lacks ${[...missing].join(', ')}`);
}

import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '../../core/failure';
import { describeNetworkError } from '../../core/network/errors';
import { move } from '../../disk/draft';
import { waitForLock } from '../../disk/lock';
import type { CachedRepository } from './cache';
import type { HubClient, RemoteFile } from './client';
import { Outage } from './errors';

export interface Download {
  readonly client: HubClient;
  readonly file: RemoteFile;
  readonly name: string;
  readonly cache: CachedRepository;
  readonly signal: AbortSignal;
  readonly onProgress: (received: number) => void;
}

/** How many connections in a row may break without adding a byte. */
const FRUITLESS_ATTEMPTS = 3;

/** Gives the path of a verified copy in the cache. What an interrupted run received is kept, and resumed from. */
export async function download(job: Download): Promise<string> {
  const { cache, file, name } = job;
  const [path, blob] = [join(cache.snapshot(file.commit), name), cache.blob(file.etag)];
  // The editor and the command line may want one file at once.
  const release = await waitForLock(blob, { signal: job.signal });
  try {
    if (await isIntact(path, file)) return path;
    const isNew = !existsSync(blob);
    if (!(await isIntact(blob, file))) await receiveVerified(job, blob);
    await cache.link(path, blob, isNew);
    return path;
  } finally {
    await release();
  }
}

async function receiveVerified(job: Download, blob: string): Promise<void> {
  const partial = `${blob}.incomplete`;
  // Twice, because the fault may lie in the bytes that were resumed from.
  for (let attempt = 0; attempt < 2; attempt++) {
    await receiveAll(job, partial);
    if (await isIntact(partial, job.file)) return move(partial, blob);
    await rm(partial);
  }
  throw new Problem(`${job.name} arrived damaged twice: its hash is not the one that the hub announced`);
}

async function receiveAll(job: Download, partial: string): Promise<void> {
  let received = await sizeOf(partial);
  for (let fruitless = 0; received < job.file.size || !existsSync(partial);) {
    const breakage = await receive(job, partial, received);
    const now = await sizeOf(partial);
    fruitless = now > received ? 0 : fruitless + 1;
    if (fruitless === FRUITLESS_ATTEMPTS) {
      throw new Outage(`the download of ${job.name} keeps breaking off (${breakage})`);
    }
    received = now;
  }
}

/** Takes what one connection gives, and returns why it ended. */
async function receive({ client, file, signal, onProgress }: Download, partial: string, from: number): Promise<string> {
  const response = await client.open(file, from, signal);
  let received = response.status === 206 ? from : 0;
  const output = await open(partial, received > 0 ? 'a' : 'w');
  try {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      await output.writeFile(chunk);
      onProgress((received += chunk.length));
      if (received > file.size) break;
    }
    return 'the hub sent too little';
  } catch (error) {
    // Fetch reports a broken connection as a TypeError. Anything else is a cancellation or the disk.
    if (error instanceof TypeError) return describeNetworkError(error);
    throw error;
  } finally {
    await output.close();
  }
}

export function hasHash({ etag }: RemoteFile): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(etag);
}

async function isIntact(path: string, file: RemoteFile): Promise<boolean> {
  if (!existsSync(path) || (await sizeOf(path)) !== file.size) return false;
  if (!hasHash(file)) return true;
  const hash = file.etag.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${file.size}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk as Buffer);
  return hash.digest('hex') === file.etag;
}

async function sizeOf(path: string): Promise<number> {
  return existsSync(path) ? (await stat(path)).size : 0;
}

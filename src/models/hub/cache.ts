import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { move, replaceFile } from '../../disk/draft';
import { isCommit, type Repository } from './repository';

/** One model's folder in the Hugging Face cache, laid out as Python's client lays it out, so that the two share it. */
export class CachedRepository {
  private readonly root: string;

  constructor(
    cache: string,
    private readonly repository: Repository,
  ) {
    this.root = join(cache, ['models', ...repository.id.split('/')].join('--'));
  }

  /** The commit that the revision meant when it was last fetched. */
  async commit(): Promise<string | undefined> {
    if (isCommit(this.repository.revision)) return this.repository.revision;
    const commit = await readFile(this.refPath(), 'utf8').catch(() => '');
    return isCommit(commit.trim()) ? commit.trim() : undefined;
  }

  async setCommit(commit: string): Promise<void> {
    // No newline, since Python does not trim it.
    if (!isCommit(this.repository.revision)) replaceFile(await withFolder(this.refPath()), commit);
  }

  snapshot(commit: string): string {
    return join(this.root, 'snapshots', commit);
  }

  blob(etag: string): string {
    return join(this.root, 'blobs', etag);
  }

  /**
   * Gives a blob its name in a snapshot. Where links are not allowed, as on most Windows machines, a new blob moves there, so
   * that it takes its room once. An older one is copied, since another snapshot may link to it.
   */
  async link(path: string, blob: string, isNew: boolean): Promise<void> {
    const draft = await withFolder(`${path}.${crypto.randomUUID()}.tmp`);
    await symlink(relative(dirname(path), blob), draft).catch(() => (isNew ? move : copyFile)(blob, draft));
    move(draft, path);
  }

  /** Python's scan of the cache reports a repository without a folder of snapshots as damaged. */
  async create(): Promise<void> {
    for (const folder of ['snapshots', 'blobs']) await mkdir(join(this.root, folder), { recursive: true });
  }

  /** Lets Python's client know, offline, that a file is absent and not merely missing from the cache. */
  async markAbsent(commit: string, name: string): Promise<void> {
    await writeFile(await withFolder(join(this.absentFrom(commit), name)), '');
  }

  /** Whether the file is here, or is known to be absent from the hub. */
  knowsOf(commit: string, name: string): boolean {
    return [this.snapshot(commit), this.absentFrom(commit)].some((folder) => existsSync(join(folder, name)));
  }

  private absentFrom(commit: string): string {
    return join(this.root, '.no_exist', commit);
  }

  private refPath(): string {
    return join(this.root, 'refs', this.repository.revision);
  }
}

export async function cachedIds(cache: string): Promise<string[]> {
  const folders = existsSync(cache) ? await readdir(cache) : [];
  return folders.filter((name) => name.startsWith('models--')).map((name) => name.split('--').slice(1).join('/'));
}

async function withFolder(path: string): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  return path;
}

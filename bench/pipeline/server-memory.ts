import { dirname } from 'node:path';
import { isFailure } from '../../src/core/failure';
import { totalOf } from '../../src/core/counts';
import { forPanel, toServer } from '../../src/protocol';
import { startServer } from '../server';
import { peakUsageOf } from '../usage';

/** The language server's peak, in megabytes, while it scans a file without models and then serves the desk's first page. */
export async function serverMemory(file: string, rows: number, checkout: string): Promise<number> {
  const { child, server } = await startServer(dirname(file), { detector: 'characters' }, checkout);
  const peak = peakUsageOf(child);
  try {
    await server.sendRequest(toServer.scan, { paths: [file] });
    const page = await server.sendRequest(forPanel.page, {
      query: { show: 'findings' },
      cursor: {},
    });
    if (isFailure(page)) throw new Error(page.reason);
    const { counts } = page.overview;
    if (totalOf(counts) - counts.unchecked !== rows) throw new Error(`The desk shows ${JSON.stringify(counts)}.`);
  } finally {
    child.kill();
  }
  return (await peak).megabytes;
}

import { URI } from 'vscode-uri';
import type { ConnectionReport, ConnectionTest } from '../../protocol';
import { discover } from '../../scan/discovery';
import { selfTest } from '../../scan/self-test';
import type { Services } from '../services';

/** Tries a classifier before it is saved. */
export async function testConnection(
  { choice, dataset }: ConnectionTest,
  { engine, workspace, turns }: Services,
  signal: AbortSignal,
): Promise<ConnectionReport> {
  const options = workspace.optionsFor(dataset, choice);
  const isOverridden = workspace.fileOptionsFor(dataset).victim !== undefined;
  const [input] = (await discover(dataset === undefined ? [] : [URI.parse(dataset).fsPath], signal)).inputs;
  engine.refresh();
  const checker = await engine.checkerFor(options, signal);
  return { lines: await turns.take('command', signal, () => selfTest(checker, options, input, signal)), isOverridden };
}

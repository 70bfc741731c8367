import { dirname } from 'node:path';
import { URI } from 'vscode-uri';
import { calibrate } from '../eval/calibration';
import type { CalibrationRequest, Outcomes } from '../protocol';
import { readDataset } from '../scan/dataset';
import type { Services } from './services';

export async function calibrateOn(
  { uri, goal }: CalibrationRequest,
  { engine, workspace, turns, observer }: Services,
  signal: AbortSignal,
  onProgress: (done: number, total: number) => void,
): Promise<Outcomes> {
  const file = URI.parse(uri).fsPath;
  const options = workspace.optionsFor(uri);
  const rows = await readDataset(file, options, observer, signal);
  engine.refresh();
  const { calibration, lines } = await calibrate(rows, goal, await engine.checkerFor(options, signal), options, {
    signal,
    onProgress,
    inTurn: (work) => turns.take('workspace', signal, work),
  });
  return { lines: [...lines, ['saved in', workspace.saveCalibration(dirname(file), calibration)]] };
}

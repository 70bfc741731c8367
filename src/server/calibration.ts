import { dirname } from 'node:path';
import { URI } from 'vscode-uri';
import type { Outcomes } from '../core/phrases';
import { calibrate } from '../eval/calibration';
import type { CalibrationRequest } from '../protocol';
import { readDataset } from '../scan/dataset';
import { type Errand, paceOf } from './errand';

export async function calibrateOn({ uri, goal }: CalibrationRequest, errand: Errand): Promise<Outcomes> {
  const { engine, workspace, observer } = errand.services;
  const [file, options] = [URI.parse(uri).fsPath, workspace.optionsFor(uri)];
  const rows = await readDataset(file, options, observer, errand.signal);
  engine.refresh();
  const checker = await engine.checkerFor(options, errand.signal);
  const { calibration, lines } = await calibrate(rows, goal, checker, options, paceOf(errand));
  return [...lines, ['saved in', workspace.saveCalibration(dirname(file), calibration)]];
}

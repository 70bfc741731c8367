import { dirname } from 'node:path';
import { URI } from 'vscode-uri';
import type { Outcomes } from '../../core/phrases';
import { calibrate } from '../../eval/calibration';
import type { CalibrationRequest } from '../../protocol';
import { readDataset } from '../../scan/dataset';
import { type CommandContext, paceOf } from './context';

export async function calibrateOn({ uri, goal }: CalibrationRequest, context: CommandContext): Promise<Outcomes> {
  const { engine, workspace, observer } = context.services;
  const [file, options] = [URI.parse(uri).fsPath, workspace.optionsFor(uri)];
  const rows = await readDataset(file, options, observer, context.signal);
  engine.refresh();
  const checker = await engine.checkerFor(options, context.signal);
  const { calibration, lines } = await calibrate(rows, goal, checker, options, paceOf(context));
  return [...lines, ['saved in', workspace.saveCalibration(dirname(file), calibration)]];
}

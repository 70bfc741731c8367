import { printTable } from './tables';

/** How a benchmark stands against its targets. A miss makes it exit with 1. */
export class Targets {
  private readonly rows: string[][] = [];

  hold(measure: string, measured: string, target: string, isMet: boolean): void {
    this.rows.push([measure, measured, target, isMet ? 'met' : 'MISSED']);
    if (!isMet) process.exitCode = 1;
  }

  print(): void {
    printTable('Targets', [['Measure', 'Measured', 'Target', ''], ...this.rows]);
  }
}

/** A victim that is a function in the user's own Python is named python:FILE:FUNCTION. */

import { isRemote } from '../network/hosts';

export interface PythonFunction {
  readonly file: string;
  readonly name: string;
}

/** What would be run, and so what needs consent. */
export interface PythonProgram extends PythonFunction {
  readonly interpreter: string;
}

const REFERENCE = /^python:(.+):([\p{L}_][\p{L}\p{N}_]*)$/u;

export function isPython(victim: string): boolean {
  return victim.startsWith('python:');
}

/** Whether something other than our own inference process runs it. */
export function isOutside(victim: string): boolean {
  return isRemote(victim) || isPython(victim);
}

/** Undefined if the victim is of another kind, or malformed. */
export function pythonFunctionIn(victim: string): PythonFunction | undefined {
  const [, file, name] = REFERENCE.exec(victim) ?? [];
  return file === undefined || name === undefined ? undefined : { file, name };
}

export function referenceTo({ file, name }: PythonFunction): string {
  return `python:${file}:${name}`;
}

/** A bare name is looked up in the PATH. */
export function isInterpreterPath(python: string): boolean {
  return /[/\\]/.test(python);
}

/** As a consent is stored. */
export function describeProgram(program: PythonProgram): string {
  return `${program.interpreter} ${program.file}:${program.name}`;
}

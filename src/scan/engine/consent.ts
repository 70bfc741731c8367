import { isRemote } from '../../core/network/hosts';
import { isPython, type PythonProgram } from '../../core/python/reference';
import { programOf } from '../../models/python/python-victim';

/** A victim that the user names, in a flag or a call, beats any file's. So naming it is consent to it, but not to a file's interpreter. */
export function isNamedBy(
  { victim = '', python }: { readonly victim?: string; readonly python?: string },
  target: URL | PythonProgram,
): boolean {
  if (target instanceof URL) return isRemote(victim);
  return isPython(victim) && programOf({ victim, python }).interpreter === target.interpreter;
}

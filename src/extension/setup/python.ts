/** A classifier in the user's own Python: the questions that set one up, and the consent to run it. */

import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { ConfigurationTarget, extensions, Uri, window, workspace } from 'vscode';
import { PYTHON_RECIPES, type PythonLibrary } from '../../core/python/recipes';
import {
  describeProgram,
  isInterpreterPath,
  type PythonFunction,
  type PythonProgram,
  referenceTo,
} from '../../core/python/reference';
import { tell } from '../messages';
import { askFor, TITLE } from './questions';
import { allowedPython, settings } from './settings';

const UNTRUSTED = 'Python is run only in a workspace that you trust.';

/** Asks, unless the user has said yes to this very function and interpreter before. */
export async function consentToRun(program: PythonProgram): Promise<{ key: undefined } | { refusal: string }> {
  if (!workspace.isTrusted) return { refusal: UNTRUSTED };
  const name = describeProgram(program);
  if (!allowedPython().includes(name)) {
    const detail = `${program.interpreter} will run ${program.file}, which can do anything that you can. The setting rtdGuard.allowPython keeps your answer.`;
    if (
      !(await window.showWarningMessage(
        `Run ${basename(program.file)} as the classifier?`,
        { modal: true, detail },
        'Run',
      ))
    ) {
      return { refusal: 'It needs your consent first.' };
    }
    await settings().update('allowPython', [...allowedPython(), name], ConfigurationTarget.Global);
  }
  return { key: undefined };
}

/** Undefined if the user backs out. */
export async function askForPython(): Promise<{ victim: string; python: string } | undefined> {
  if (!workspace.isTrusted) return void tell('error', `RTD-Guard: ${UNTRUSTED}`);
  const written = Object.values(PYTHON_RECIPES).map((recipe) => ({
    label: `A ${recipe.title} model`,
    description: 'The few lines are written for you',
    recipe,
  }));
  const own = {
    label: 'A function of my own',
    description: 'From a list of texts to a list of {class: probability}',
    recipe: undefined,
  };
  const choice = await window.showQuickPick([...written, own], { title: TITLE, placeHolder: 'What is it made with?' });
  const plan = choice && (await (choice.recipe ? askForModel(choice.recipe) : askForFunction()));
  const python = plan && (await askForInterpreter());
  if (!plan || python === undefined) return undefined;
  if (plan.source !== undefined) {
    await workspace.fs.writeFile(Uri.file(plan.file), Buffer.from(plan.source));
    await window.showTextDocument(Uri.file(plan.file), { preview: false, preserveFocus: true });
  }
  return { victim: referenceTo(plan), python };
}

export async function askForInterpreter(): Promise<string | undefined> {
  const value = (await chosenInterpreter()) ?? usualInterpreter();
  const python = await askFor('The Python interpreter that has its packages', { value, faultIn: needed });
  return python !== undefined && isInterpreterPath(python) ? resolve(rootFolder() ?? '', python) : python;
}

type Plan = PythonFunction & { readonly source?: string };

async function askForModel({
  asks,
  needsClasses,
  source,
}: (typeof PYTHON_RECIPES)[PythonLibrary]): Promise<Plan | undefined> {
  const folder = rootFolder();
  if (folder === undefined) return void tell('error', 'RTD-Guard: Open a folder, in which the lines can be saved.');
  const model = await askFor(`${asks}. A path starts from ${basename(folder)}`, { faultIn: needed });
  const classes =
    model !== undefined && needsClasses ? await askFor('The classes, parted by commas', { faultIn: needed }) : '';
  if (model === undefined || classes === undefined) return undefined;
  let file = join(folder, 'victim.py');
  for (let copy = 2; existsSync(file); copy++) file = join(folder, `victim_${copy}.py`);
  return { file, name: 'predict', source: source(model, classes.split(/\s*,\s*/)) };
}

async function askForFunction(): Promise<Plan | undefined> {
  const [file] = (await window.showOpenDialog({ title: TITLE, filters: { Python: ['py'] } })) ?? [];
  const name = file && (await askFor("The function's name", { value: 'predict', faultIn: needed }));
  return file && name !== undefined ? { file: file.fsPath, name } : undefined;
}

/** The part of the Python extension's API that is needed here. */
interface PythonExtension {
  readonly environments: {
    getActiveEnvironmentPath(resource?: Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: Uri } } | undefined>;
  };
}

async function chosenInterpreter(): Promise<string | undefined> {
  const api = await extensions.getExtension<PythonExtension | undefined>('ms-python.python')?.activate();
  const active = api?.environments.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]?.uri);
  const resolved = active && (await api?.environments.resolveEnvironment(active));
  return resolved?.executable.uri?.fsPath;
}

/** That of the project's virtual environment, if it has one. */
function usualInterpreter(): string {
  const [inside, onPath] = process.platform === 'win32' ? ['Scripts/python.exe', 'python'] : ['bin/python', 'python3'];
  return ['.venv', 'venv'].map((name) => join(rootFolder() ?? '', name, inside)).find(existsSync) ?? onPath;
}

function rootFolder(): string | undefined {
  return workspace.workspaceFolders?.[0]?.uri.fsPath;
}

function needed(answer: string): string | undefined {
  return answer === '' ? 'This is needed.' : undefined;
}

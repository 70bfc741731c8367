import { ConfigurationTarget, workspace, type WorkspaceConfiguration } from 'vscode';
import { optionsSchema } from '../../core/options';
import type { EditorSettings } from '../../protocol';

export function settings(): WorkspaceConfiguration {
  return workspace.getConfiguration('rtdGuard');
}

export function readSettings(
  { isGiven, isTurnedOff }: { isGiven: boolean; isTurnedOff: boolean },
  storage: string,
): EditorSettings {
  const section = settings();
  // A setting cannot be absent, so an empty value stands for that. The command line's cache keys then match ours.
  const isSet = ([, value]: readonly [string, unknown]): boolean =>
    !['null', '""', '[]', '{}', 'false'].includes(JSON.stringify(value ?? null));
  return {
    options: Object.fromEntries(
      Object.keys(optionsSchema.shape)
        .map((key) => [key, section.get(key)] as const)
        .filter(isSet)
        // These defaults give way to others in some projects, unless the user chose them.
        .filter(([key]) => !['victim', 'detector'].includes(key) || isChosen(key)),
    ),
    include: isGiven && !isTurnedOff ? includedGlobs() : [],
    checksScanned: !isTurnedOff,
    folders: workspace.workspaceFolders?.map((folder) => folder.uri.fsPath) ?? [],
    isTrusted: workspace.isTrusted,
    typingHosts: section.get<boolean>('sendWhileTyping', false) ? allowedHosts() : [],
    allowedPython: allowedPython(),
    noCache: section.get('noCache', false),
    cacheDir: section.get<string>('cacheDir', '') || undefined,
    cacheSize: section.get<number>('cacheSize'),
    storage,
  };
}

function isChosen(key: string): boolean {
  const { globalValue, workspaceValue } = settings().inspect(key) ?? {};
  return (globalValue ?? workspaceValue) !== undefined;
}

export function includedGlobs(): string[] {
  return strings('include');
}

/** Its scope is the machine, so a workspace cannot set it. */
export function allowedHosts(): string[] {
  return strings('allowHost');
}

/** Its scope is the machine too. */
export function allowedPython(): string[] {
  return strings('allowPython');
}

function strings(key: string): string[] {
  return [settings().get<unknown>(key)].flat().filter((value) => typeof value === 'string');
}

/** Writes where the change takes effect: in the workspace if that has the setting, and otherwise in the user's own. */
export async function updateSetting(key: string, value: unknown): Promise<void> {
  const { workspaceValue, globalValue } = settings().inspect(key) ?? {};
  const isInWorkspace = workspace.isTrusted && workspaceValue !== undefined;
  if (!isInWorkspace && value === globalValue) return;
  await settings().update(key, value, isInWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global);
}

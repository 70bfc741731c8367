import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The variables that Hugging Face's own clients read. */
export interface HubSettings {
  readonly endpoint: string;
  readonly cache: string;
  readonly token: string | undefined;
  readonly offline: boolean;
  /** How long the hub may be silent. */
  readonly timeoutMs: number;
}

export function hubSettings(env: NodeJS.ProcessEnv): HubSettings {
  const first = (...names: string[]): string | undefined => names.map((name) => env[name]?.trim()).find(Boolean);
  const path = (value: string): string =>
    resolve(
      value
        .replace(/^~(?=$|[/\\])/, homedir())
        .replace(
          /\$(?:(\w+)|\{(\w+)\})/g,
          (whole, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? whole,
        ),
    );
  const isOn = (...names: string[]): boolean => /^(1|on|yes|true)$/i.test(first(...names) ?? '');
  const home = path(first('HF_HOME') ?? join(first('XDG_CACHE_HOME') ?? '~/.cache', 'huggingface'));
  return {
    endpoint: (first('HF_ENDPOINT') ?? 'https://huggingface.co').replace(/\/+$/, ''),
    cache: path(first('HF_HUB_CACHE', 'HUGGINGFACE_HUB_CACHE') ?? join(home, 'hub')),
    token: isOn('HF_HUB_DISABLE_IMPLICIT_TOKEN')
      ? undefined
      : (first('HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN') ?? readToken(path(first('HF_TOKEN_PATH') ?? join(home, 'token')))),
    offline: isOn('HF_HUB_OFFLINE', 'TRANSFORMERS_OFFLINE'),
    timeoutMs: 1000 * (Number(first('HF_HUB_DOWNLOAD_TIMEOUT')) || 30),
  };
}

function readToken(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}

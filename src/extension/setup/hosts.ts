import { ConfigurationTarget, type Disposable, env, type SecretStorage, window } from 'vscode';
import { namesHost } from '../../core/network/hosts';
import { toExtension } from '../../protocol';
import type { Server } from '../language-server';
import { consentToRun } from './python';
import { allowedHosts, settings } from './settings';

/** Which hosts may be sent the user's text, and the key for each. Only the user's own settings can allow one. */
export class Hosts implements Disposable {
  private readonly listener: Disposable;

  constructor(
    private readonly secrets: SecretStorage,
    server: Server,
  ) {
    this.listener = server.answer(toExtension.openGate, async (target) => {
      if (!('origin' in target)) return consentToRun(target);
      const url = new URL(target.origin);
      return (await this.allows(url))
        ? { key: await secrets.get(secretName(url)) }
        : { refusal: 'It needs your consent first.' };
    });
  }

  /** Asks, unless the user has said yes before. */
  async allows(url: URL): Promise<boolean> {
    if (allowedHosts().some((name) => namesHost(name, url))) return true;
    const caller =
      env.remoteName === undefined ? 'this machine' : 'the remote machine, which is also what "localhost" means there';
    const detail = `The texts that you scan or open in the panel are sent there, from ${caller}. The setting rtdGuard.allowHost keeps your answer.`;
    if (!(await window.showWarningMessage(`Send your text to ${url.host}?`, { modal: true, detail }, 'Allow'))) {
      return false;
    }
    await settings().update('allowHost', [...allowedHosts(), url.host], ConfigurationTarget.Global);
    return true;
  }

  /** False if the user backed out. */
  async askForKey(url: URL): Promise<boolean> {
    const value = await this.secrets.get(secretName(url));
    const prompt = `The key for ${url.host}, if it needs one. It is kept in the editor's secret storage.`;
    const key = (
      await window.showInputBox({ title: 'API Key', prompt, value, password: true, ignoreFocusOut: true })
    )?.trim();
    if (key === undefined) return false;
    await (key === '' ? this.secrets.delete(secretName(url)) : this.secrets.store(secretName(url), key));
    return true;
  }

  dispose(): void {
    this.listener.dispose();
  }
}

/** With its scheme, so that a key given for https never travels in the clear. */
function secretName({ origin }: URL): string {
  return `key for ${origin}`;
}

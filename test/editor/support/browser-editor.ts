import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from 'playwright-core';
import { contributes } from '../../../package.json';
import { folderWith, ROOT } from '../../support/files';
import { killGroup } from '../../support/processes';
import { CACHE } from '../../support/tools';
import { until } from '../../support/waiting';
import { browser, codeServer } from './tools';

export interface Profile {
  readonly workspace: string;
  readonly settings?: object;
  readonly env?: NodeJS.ProcessEnv;
  /** Of other extensions, by their paths from the folder of extensions. */
  readonly extensionFiles?: Record<string, string>;
}

export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  // VS Code hands the focus to a webview by a message, which can arrive after the next palette has opened.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  // Each port that opens on the machine would bring a toast, and VS Code drops ours when several come at once.
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
};

const USER_FILE = 'data/User/settings.json';
const MACHINE_FILE = 'data/Machine/settings.json';
const MACHINE_SETTINGS = contributes.configuration
  .flatMap(({ properties }) => Object.entries<{ type: unknown; scope?: string } | undefined>(properties))
  .flatMap(([key, setting]) => (setting?.scope === 'machine' ? key : []));

/**
 * This is a remote window, which takes a machine's settings from that machine's file. In the user's file they hold only
 * until VS Code has learnt their scope.
 */
function settingsFiles(settings: object): Record<string, string> {
  const part = (isOfMachine: boolean) =>
    JSON.stringify(
      Object.fromEntries(Object.entries(settings).filter(([key]) => MACHINE_SETTINGS.includes(key) === isOfMachine)),
    );
  return { [USER_FILE]: part(false), [MACHINE_FILE]: part(true) };
}

/** Folders of extensions, by what they hold. Windows share them, since an installation takes seconds. */
const installed = new Map<string, string>();

const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** A real VS Code, served by code-server in an empty profile with an empty result cache, and a browser to look at it. */
export class BrowserEditor {
  private constructor(
    readonly server: ChildProcess,
    private readonly host: string,
    private readonly chrome: Browser,
    readonly page: Page,
    private readonly workspace: string,
    private readonly home: string,
  ) {}

  static async start(
    { workspace, settings, env, extensionFiles = {} }: Profile,
    { vsix = '', asksForTrust = false } = {},
  ): Promise<BrowserEditor> {
    const program = codeServer();
    const all = { ...QUIET_SETTINGS, 'rtdGuard.cacheDir': folderWith(), ...settings };
    const home = folderWith({
      ...settingsFiles(all),
      'config.yaml': 'auth: none\n',
    });
    const contents = JSON.stringify([vsix, extensionFiles]);
    const extensions = installed.get(contents) ?? folderWith(extensionFiles);
    const profile = [
      '--user-data-dir',
      join(home, 'data'),
      '--extensions-dir',
      extensions,
      '--config',
      join(home, 'config.yaml'),
    ];
    // Its own Node must come first: under an older one, no extension activates.
    const fullEnv = {
      ...process.env,
      ...env,
      EXTENSIONS_GALLERY: '{}',
      NODE_COMPILE_CACHE: join(CACHE, 'compiled'),
      PATH: dirname(program) + delimiter + (process.env.PATH ?? ''),
    };
    if (vsix && !installed.has(contents)) {
      execFileSync(program, [...profile, '--install-extension', vsix], { env: fullEnv });
      installed.set(contents, extensions);
    }

    const flags = [
      '--bind-addr',
      '127.0.0.1:0',
      '--disable-telemetry',
      '--disable-update-check',
      ...(asksForTrust ? [] : ['--disable-workspace-trust']),
    ];
    const server = spawn(program, [...profile, ...flags], {
      env: fullEnv,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const kill = () => killGroup(server);
    process.on('exit', kill);
    server.on('exit', () => process.off('exit', kill));
    let log = '';
    server.stdout.on('data', (chunk: Buffer) => (log += chunk.toString()));
    const host = await until('code-server to listen', () => /listening on http:\/\/([\d.:]+)/.exec(log)?.[1]);

    const chrome = await chromium.launch({ executablePath: browser(), args: CHROMIUM_FLAGS });
    const page = await chrome.newPage({ viewport: { width: 1440, height: 860 } });
    page.setDefaultTimeout(Number(process.env.EDITOR_TIMEOUT ?? 90_000));
    return new BrowserEditor(server, host, chrome, page, workspace, home);
  }

  /** The text of both files of settings. */
  get savedSettings(): string {
    return [USER_FILE, MACHINE_FILE].map((file) => readFileSync(join(this.home, file), 'utf8')).join('\n');
  }

  /** Loads the window. Each value of the payload is a path. */
  async load(payload: Record<string, string>): Promise<void> {
    const entries = Object.entries(payload).map(([key, path]) => [key, `vscode-remote://${this.host}${path}`]);
    await this.page.goto(
      `http://${this.host}/?folder=${encodeURIComponent(this.workspace)}&payload=${encodeURIComponent(JSON.stringify(entries))}`,
    );
    await this.contributed();
  }

  /**
   * In a browser, VS Code starts from its cached copy of a .code-workspace file, and misses the real one if that arrives
   * first. So another window makes the copy.
   */
  async loadWorkspaceFile(path: string): Promise<void> {
    const address = `http://${this.host}/?workspace=${encodeURIComponent(path)}`;
    const other = await this.chrome.newPage();
    await other.goto(address);
    const copies = join(this.home, 'data/User/caches/CachedConfigurations/workspaces');
    const isWritten = (id: string) => statSync(join(copies, id, 'workspace.json'), { throwIfNoEntry: false })?.size;
    await until('a copy of the workspace file', () => existsSync(copies) && readdirSync(copies).some(isWritten));
    await other.close();
    await this.page.goto(address);
    await this.contributed();
  }

  /** The window comes before the extension's menus, and a menu that is already open does not gain them. */
  private async contributed(): Promise<void> {
    await this.activityIcon.waitFor();
  }

  async runCommand(title: string): Promise<void> {
    await this.page.locator('.command-center').click();
    await this.enter(`>${title}`);
    await this.pick(title);
  }

  /** Fills the open palette or question in one step, since a webview can take the focus between two. */
  async enter(text: string): Promise<void> {
    const input = this.page.locator('.quick-input-box input');
    await input.waitFor();
    await input.evaluate((field: HTMLInputElement, value) => {
      field.focus();
      field.value = value;
      field.dispatchEvent(new InputEvent('input', { bubbles: true }));
    }, text);
  }

  async pick(label: string): Promise<void> {
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();
  }

  /** In a file dialog, which forgets what was chosen while it was still reading its folder. */
  async pickFile(name: string): Promise<void> {
    const entry = this.find('.quick-input-list .monaco-list-row', name);
    await entry.waitFor();
    await this.find('.quick-input-progress.active').waitFor({ state: 'detached' });
    await this.pick(name);
    await entry.waitFor({ state: 'hidden' });
  }

  /** Quick Open looks names up in a list that it made earlier, so a file that was just written needs its whole path. */
  async openFile(nameOrPath: string): Promise<void> {
    const name = basename(nameOrPath);
    await this.page.locator('.command-center').click();
    await this.enter(nameOrPath);
    await this.pick(name);
    await this.page.locator('.tab.active', { hasText: name }).waitFor();
  }

  /** Chooses from the Explorer's menu of a file. */
  async fromExplorer(name: string, command: string): Promise<void> {
    await this.runCommand('File: Focus on Files Explorer');
    const { x, y } = await until(`${name} in the Explorer`, () => this.placeInExplorer(name));
    await this.page.mouse.click(x + 5, y + 5, { button: 'right' });
    if (!/^(Scan|Audit)/.test(command)) {
      await this.page.getByRole('menuitem', { name: 'RTD-Guard', exact: true }).hover();
    }
    await this.chooseFromMenu(command);
  }

  /**
   * Undefined until the Explorer has caught up with the folder, since a new file moves the rows. A place and not an
   * element, since each refresh deals the elements out to other files.
   */
  private async placeInExplorer(name: string): Promise<DOMRect | undefined> {
    const places = new Map(
      await this.find('.explorer-item .label-name').evaluateAll((labels) =>
        labels.map((label) => [label.textContent, label.getBoundingClientRect().toJSON() as DOMRect] as const),
      ),
    );
    const files = readdirSync(this.workspace).filter((file) => !file.startsWith('.'));
    return files.every((file) => places.has(file)) ? places.get(name) : undefined;
  }

  /** By key, since a menu ignores clicks in its first 100 ms. */
  async chooseFromMenu(command: string): Promise<void> {
    const entry = this.page.getByRole('menuitem', { name: command });
    await entry.hover();
    await entry.and(this.page.locator(':focus')).waitFor();
    await this.page.keyboard.press('Enter');
  }

  /** The activity bar comes back from a cache, so wait for something that the extension shows before using a command. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]);
    await this.contributed();
  }

  find(selector: string, hasText?: string | RegExp): Locator {
    return this.page.locator(selector, { hasText });
  }

  async setTheme(name: string, bodyClass: string): Promise<void> {
    await this.runCommand('Preferences: Color Theme');
    await this.page.getByPlaceholder('Select Color Theme').waitFor();
    await this.enter(name);
    await this.pick(name);
    await this.panel.locator(`body.${bodyClass}`).waitFor();
  }

  /** Where a word of the text editor is on the screen. */
  wordBox(word: string) {
    return this.page
      .locator('.view-line', { hasText: word })
      .first()
      .evaluate((line, wanted) => {
        const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        while (nodes.nextNode()) {
          const start = nodes.currentNode.textContent!.indexOf(wanted);
          if (start < 0) continue;
          const range = new Range();
          range.setStart(nodes.currentNode, start);
          range.setEnd(nodes.currentNode, start + wanted.length);
          return range.getBoundingClientRect().toJSON() as DOMRect;
        }
        return undefined;
      }, word);
  }

  async hoverOver(word: string): Promise<void> {
    const { x, y } = (await this.wordBox(word))!;
    await this.page.mouse.move(x + 10, y + 8, { steps: 4 });
  }

  get activityIcon(): Locator {
    return this.find('.activitybar [aria-label^=RTD-Guard]').first();
  }

  get panel(): FrameLocator {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  }

  async screenshot(name: string): Promise<void> {
    const folder = join(ROOT, '.cache/screenshots');
    mkdirSync(folder, { recursive: true });
    await this.page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' });
  }

  async stop(): Promise<void> {
    await this.chrome.close();
    const exited = once(this.server, 'exit');
    killGroup(this.server);
    await exited;
  }
}

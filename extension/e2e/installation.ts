// A fresh VS Code with the packaged extension installed, open on a copy of testdata/demo.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium, type Browser, type BrowserContextOptions } from "playwright-core";
import { findProgram, root, vsixPath } from "../scripts/paths.ts";
import { hostTarget } from "../scripts/target.ts";
import { CodeServer } from "./codeServer.ts";
import { patienceMs } from "./eventually.ts";
import { Workbench, type Counts } from "./workbench.ts";

type Settings = Record<string, unknown>;

export interface Options {
  /** Opens the folder in Restricted Mode. */
  readonly untrusted?: boolean;
  /** Adds to the folder before VS Code sees it. */
  readonly prepare?: (folder: string) => void;
  readonly settings?: Settings;
  readonly display?: Pick<BrowserContextOptions, "viewport" | "deviceScaleFactor">;
}

// Nothing may appear, move or type unasked.
const quietSettings: Settings = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

// Without these, a test that is interrupted would skip the handlers that end code-server.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => process.exit(1));
}

export class Installation {
  readonly #home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "warplint-e2e-")));
  readonly #profile = path.join(this.#home, "profile");
  readonly folder = path.join(this.#home, "demo");
  #codeServer: CodeServer | undefined;
  #browser: Browser | undefined;

  constructor(private readonly options: Options = {}) {}

  /** The caller must call close, even if this fails. */
  async open(): Promise<Workbench> {
    const vsix = vsixPath(hostTarget());
    if (!fs.existsSync(vsix)) {
      throw new Error(`${vsix} is missing: run "npm run package" first`);
    }
    fs.cpSync(path.join(root, "testdata", "demo"), this.folder, { recursive: true });
    this.options.prepare?.(this.folder);
    writeSettings(path.join(this.#profile, "User"), { ...quietSettings, ...this.options.settings });

    const trust = this.options.untrusted ? [] : ["--disable-workspace-trust"];
    this.#codeServer = await CodeServer.start(this.#profile, vsix, trust);
    this.#browser = await chromium.launch({
      executablePath: findProgram("chromium", "chromium-browser", "google-chrome"),
      args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const page = await this.#browser.newPage({
      locale: "en-US",
      permissions: ["clipboard-read", "clipboard-write"],
      viewport: { width: 1280, height: 1100 }, // the editor draws only the lines in view
      ...this.options.display,
    });
    page.setDefaultTimeout(patienceMs);
    await page.goto(`http://${this.#codeServer.host}/?folder=${encodeURIComponent(this.folder)}`);
    const ui = new Workbench(page);
    await ui.loaded();
    return ui;
  }

  /** Rewrites the workspace's settings. */
  configure(settings: Settings): void {
    writeSettings(path.join(this.folder, ".vscode"), settings);
  }

  read(name: string): string {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  /** Counts what the installed extension's own `warplint check` finds in the folder. */
  check(): Counts {
    const extensions = path.join(this.#profile, "extensions");
    const installed = fs.readdirSync(extensions).find((name) => name.startsWith("warplint.")) ?? "";
    const binary = path.join(extensions, installed, "bin", "warplint");
    const options = { cwd: this.folder, encoding: "utf8", maxBuffer: Infinity } as const;
    const { stdout } = spawnSync(binary, ["check", "--no-cache", "--format", "json", "."], options);
    const { findings } = JSON.parse(stdout) as { findings: { severity: string }[] };
    const countOf = (wanted: string): number => findings.filter(({ severity }) => severity === wanted).length;
    return { error: countOf("error"), warning: countOf("warning"), info: countOf("info") };
  }

  /** The process ids of the servers that run from this copy of the extension. */
  serverPids(): number[] {
    const pattern = `^${this.#profile}/extensions/.*/warplint serve`;
    const { stdout, error } = spawnSync("pgrep", ["-f", pattern], { encoding: "utf8" });
    if (error) {
      throw error;
    }
    return stdout.match(/\d+/g)?.map(Number) ?? [];
  }

  copyLogs(destination: string): void {
    fs.cpSync(path.join(this.#profile, "logs"), destination, { recursive: true });
  }

  async close(): Promise<void> {
    await this.#browser?.close();
    await this.#codeServer?.stop();
    fs.rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }
}

function writeSettings(folder: string, settings: Settings): void {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
}

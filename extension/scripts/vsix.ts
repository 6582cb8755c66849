// Builds a .vsix: the bundled client, and the server for one platform.

import { createVSIX } from "@vscode/vsce";
import esbuild from "esbuild";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import manifest from "../package.json" with { type: "json" };
import { goLibraries, notices, npmLibraries, type Libraries } from "./notices.ts";
import { root, vsixPath } from "./paths.ts";
import type { Target } from "./target.ts";

const serverProgram = "./server/cmd/warplint";

/** Maps a path in the package to its source in the repository. */
const copies = {
  "CHANGELOG.md": "CHANGELOG.md",
  LICENSE: "LICENSE",
  media: "extension/media",
  syntaxes: "extension/syntaxes",
  images: "docs/images",
};

export interface Options {
  /** Where the package goes, if not in dist. */
  readonly folder?: string;
  /** The https address of the public repository, on GitHub or GitLab. */
  readonly repository?: string | undefined;
}

/** Returns the path of the package. */
export async function buildVsix(target: Target, { folder, repository }: Options = {}): Promise<string> {
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), "warplint-vsix-"));
  try {
    buildServer(target, path.join(stage, "bin") + path.sep);
    const bundled = [
      ...(await bundleClient(path.join(stage, manifest.main))),
      ...(await bundleScreen(path.join(stage, "screen"))),
    ];

    const libraries = new Map([...serverLibraries(target), ...npmLibraries(bundled)]);
    fs.writeFileSync(path.join(stage, "ThirdPartyNotices.txt"), notices(libraries));
    fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, repository }, null, 2));
    fs.writeFileSync(path.join(stage, "README.md"), marketplacePage(repository));
    for (const [name, source] of Object.entries(copies)) {
      fs.cpSync(path.join(root, source), path.join(stage, name), { recursive: true });
    }

    const packagePath = vsixPath(target, folder);
    fs.mkdirSync(path.dirname(packagePath), { recursive: true });
    await createVSIX({
      cwd: stage,
      packagePath,
      target: target.name,
      dependencies: false,
      allowMissingRepository: true,
    });
    return packagePath;
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

/** A marketplace shows only pictures that have an https address, so they need the repository's. */
function marketplacePage(repository: string | undefined): string {
  return fs
    .readFileSync(path.join(root, "extension", "README.md"), "utf8")
    .replace(/^(!\[.*\])\(\.\.\/(.*)\)\n\n/gm, (_, caption: string, file: string) =>
      repository === undefined ? "" : `${caption}(${repository}/raw/HEAD/${file})\n\n`,
    );
}

function goEnv({ goos, goarch }: Target): NodeJS.ProcessEnv {
  return { ...process.env, CGO_ENABLED: "0", GOOS: goos, GOARCH: goarch };
}

export function serverLibraries(...targets: Target[]): Libraries {
  return new Map(targets.flatMap((target) => [...goLibraries(serverProgram, goEnv(target))]));
}

/** `output` is a file, or a folder with a separator at its end. */
export function buildServer(target: Target, output: string): void {
  const ldflags = `-s -w -X main.version=${manifest.version}`;
  const args = ["build", "-trimpath", "-ldflags", ldflags, "-o", output, serverProgram];
  execFileSync("go", args, { cwd: root, env: goEnv(target), stdio: "inherit" });
}

/** Returns the files that went into the bundle. */
async function bundleClient(outfile: string): Promise<string[]> {
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: ["extension/src/extension.ts"],
    outfile,
    bundle: true,
    external: ["vscode"],
    platform: "node",
    format: "cjs",
    target: "node20",
    minify: true,
    keepNames: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** Is like bundleClient, for the script and the styles of a profile's screen. */
async function bundleScreen(outdir: string): Promise<string[]> {
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: ["extension/screen/main.ts", "extension/screen/main.css"],
    outdir,
    bundle: true,
    target: "chrome124",
    minify: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

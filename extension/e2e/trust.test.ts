// A folder whose own settings name a server binary, opened in Restricted Mode.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Installation } from "./installation.ts";
import { scenariosIn } from "./suite.ts";

const vscode: Installation = new Installation({
  untrusted: true,
  prepare(folder) {
    // It passes for warplint, leaves a mark, and then fails to serve.
    const impostor = path.join(folder, "impostor");
    fs.writeFileSync(impostor, '#!/bin/sh\ntouch "$0.ran"\n[ "$1" = --version ] && echo warplint 0\n', {
      mode: 0o755,
    });
    fs.writeFileSync(path.join(folder, "run.nsys-rep"), "NVIDIA\0\0\0\0\x01\x02\0\0");
    vscode.configure({ "warplint.server.path": impostor });
  },
});
const scenario = scenariosIn(vscode);
const impostorRan = (): boolean => fs.existsSync(path.join(vscode.folder, "impostor.ran"));

scenario("an untrusted folder is checked, by the built-in server", async (ui) => {
  await ui.openFile("smooth.cu");
  await ui.expectSquiggle("cudaThreadSynchronize", "warning");
  assert.equal(impostorRan(), false);
});

scenario("an untrusted folder gets no offer to run a profiler", async (ui) => {
  const screen = await ui.openProfile("run.nsys-rep");
  await screen.getByText("In a trusted workspace, warplint offers to run that.").waitFor();
  assert.equal(await screen.getByRole("button").count(), 0);
  await ui.closeEditor();
});

scenario("a folder's choice of binary holds once it is trusted", async (ui) => {
  await ui.trustFolder();
  await ui.notifications.getByText("impostor ran, but did not answer as a language server").waitFor();
  assert.equal(impostorRan(), true);
});

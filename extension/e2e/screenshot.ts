// npm run screenshot: retakes the pictures in docs/images from the packaged extension.

import path from "node:path";
import { root } from "../scripts/paths.ts";
import { addCaptures } from "./captures.ts";
import { eventually } from "./eventually.ts";
import { Installation } from "./installation.ts";

const vscode = new Installation({
  display: { viewport: { width: 1200, height: 720 }, deviceScaleFactor: 1.5 },
  settings: {
    "breadcrumbs.enabled": false,
    "editor.hover.above": false,
    "editor.stickyScroll.enabled": false,
    "workbench.activityBar.location": "hidden",
    "workbench.colorTheme": "Default Dark Modern",
  },
});
try {
  const ui = await vscode.open();
  const shoot = (name: string): Promise<unknown> =>
    ui.page.screenshot({ path: path.join(root, "docs", "images", name) });

  await ui.openFile("smooth.cu");
  await ui.status.waitFor();
  await ui.scrollTo(10);
  // While VS Code is still starting, a hover can come without its quick fixes.
  await eventually(async () => {
    await ui.hover("n, cudaMemcpyHostToDevice");
    await ui.expectHoverToFit();
  });
  await shoot("hover.png");

  await ui.run("warplint: Check Workspace");
  await ui.notifications.getByText("warplint checked").waitFor();
  await ui.run("Notifications: Clear All Notifications");
  await ui.panel.getByRole("treeitem").first().waitFor();
  await shoot("workspace.png");
  await ui.run("View: Toggle Panel Visibility");

  await ui.openFile("brighten.log");
  await ui.followLink("/builds/imaging/brighten.cu:6", "brighten.cu");
  await ui.lenses.first().waitFor();
  await ui.hover("pixels[i]");
  await ui.expectHoverToFit();
  await shoot("log-to-source.png");

  await ui.run("View: Close All Editors");
  addCaptures(vscode.folder);
  await ui.page.setViewportSize({ width: 1500, height: 820 });
  const screen = await ui.openProfile("metric.pt.trace.json.gz");
  await ui.run("View: Toggle Primary Side Bar Visibility");
  await screen.getByRole("button", { name: "train.py:23", exact: true }).first().click();
  await ui.lenses.getByText("GPU idle for").first().waitFor();
  await ui.page.keyboard.press("Home");
  await shoot("profile.png");
} finally {
  await vscode.close();
}

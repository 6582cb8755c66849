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

  // While VS Code is still starting, a hover can come without its quick fixes.
  const shootHover = async (text: string, name: string): Promise<void> => {
    await eventually(async () => {
      await ui.hover(text);
      await ui.expectHoverToFit();
    });
    await shoot(name);
  };

  await ui.openFile("reduce.cu");
  await ui.expectSquiggle("partial[t + half]", "warning");
  await shootHover("partial[t + half]", "hover.png");

  await ui.openFile("swish.py");
  await ui.expectSquiggle("tl.store", "warning");
  await shootHover("tl.store", "triton.png");

  await ui.run("warplint: Check Workspace");
  await ui.notifications.getByText("warplint checked").waitFor();
  await ui.run("Notifications: Clear All Notifications");
  await ui.panel.getByRole("treeitem").first().waitFor();
  await shoot("workspace.png");
  await ui.run("View: Toggle Panel Visibility");

  await ui.openFile("brighten.log");
  await ui.followLink("/builds/imaging/brighten.cu:6", "brighten.cu");
  await ui.lenses.first().waitFor();
  await shootHover("pixels[i]", "log-to-source.png");

  await ui.run("View: Close All Editors");
  addCaptures(vscode.folder);
  await ui.page.setViewportSize({ width: 1500, height: 820 });
  const report = await ui.openProfile("flip.ncu-rep");
  await ui.run("View: Toggle Primary Side Bar Visibility");
  await report.getByRole("button", { name: "flip.cu:14", exact: true }).click();
  await ui.lenses.getByText("of bank conflicts").waitFor();
  await shootHover("tile[threadIdx.x][row]", "profile-to-fix.png");

  await ui.run("View: Close All Editors");
  await ui.run("View: Toggle Primary Side Bar Visibility");
  const screen = await ui.openProfile("metric.pt.trace.json.gz");
  await ui.run("View: Toggle Primary Side Bar Visibility");
  await screen.getByRole("button", { name: "train.py:23", exact: true }).first().click();
  await ui.lenses.getByText("GPU idle for").first().waitFor();
  await ui.page.keyboard.press("Home");
  await shoot("profile.png");
} finally {
  await vscode.close();
}

import * as vscode from "vscode";

/** Returns the active tab's file. A tab knows it even when the file is too large to become a document. */
export function activeFile(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputText && input.uri.scheme === "file" ? input.uri : undefined;
}

// Keeps a log's preview tab open once its findings lead to source. Otherwise a click on one of
// them would put the source in the log's tab, and the finding would go with the log.

import * as vscode from "vscode";

export function keepPreviewedLogs(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.onDidChangeDiagnostics(keepActiveLog),
    vscode.window.onDidChangeActiveTextEditor(keepActiveLog),
  );
}

function keepActiveLog(): void {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (tab?.isPreview && tab.input instanceof vscode.TabInputText && isReportedElsewhere(tab.input.uri)) {
    void vscode.commands.executeCommand("workbench.action.keepEditor");
  }
}

/** Whether a finding on another file stands only while this one is open. The server names the log first. */
function isReportedElsewhere(log: vscode.Uri): boolean {
  const isFromLog = ({ source, relatedInformation }: vscode.Diagnostic): boolean => {
    const first = relatedInformation?.[0];
    return (
      source === "warplint" &&
      first?.location.uri.toString() === log.toString() &&
      first.message.startsWith("reported here")
    );
  };
  return vscode.languages.getDiagnostics().some(([, diagnostics]) => diagnostics.some(isFromLog));
}

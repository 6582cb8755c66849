package lsp_test

import "testing"

// The spellings are those of VS Code and of Neovim. A client knows its document only by its own.
func TestWindowsURIsAreAnsweredAsTheyWereSent(t *testing.T) {
	for _, uri := range []string{
		"file:///c%3A/My%20Project/a.cu", "file:///C:/My%20Project/a.cu", "file:///d%3A/caf%C3%A9/%231/A.CU",
	} {
		t.Run(uri, func(t *testing.T) {
			e := start(t, rich)
			e.texts[uri], e.versions[uri] = "int wait() {\r\n  return cudaThreadSynchronize();\r\n}\r\n", 1
			e.notify("textDocument/didOpen", object{
				"textDocument": object{"uri": uri, "languageId": "plaintext", "version": 1, "text": e.texts[uri]},
			})
			found := e.wantCodes(uri, "removed-api")[0]
			if found.Range != e.find(uri, "cudaThreadSynchronize") {
				t.Errorf("the finding is at %+v", found.Range)
			}
			wantAll(t, string(e.call("textDocument/hover", e.hoverParams(uri, "cudaThreadSynchronize"))), "removed-api")
		})
	}
}

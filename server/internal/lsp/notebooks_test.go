package lsp_test

import (
	"strings"
	"testing"
)

const (
	importingCell = "import torch\nstart = torch.cuda.Event(True)\nend = torch.cuda.Event(True)\n"
	timingCell    = "start.record()\nend.record()\nprint(start.elapsed_time(end))\n"
)

func (e *editor) cell(name, text string) (uri string, cell, item object) {
	uri = "vscode-notebook-cell:/demo.ipynb#" + name
	e.texts[uri], e.versions[uri] = text, 1
	item = object{"uri": uri, "languageId": "python", "version": 1, "text": text}
	return uri, object{"kind": 2, "document": uri}, item
}

// openNotebook opens demo.ipynb, and returns its cells' URIs.
func (e *editor) openNotebook(texts ...string) (uris []string) {
	var cells, items []object
	for i, text := range texts {
		uri, cell, item := e.cell(strings.Repeat("c", i+1), text)
		uris, cells, items = append(uris, uri), append(cells, cell), append(items, item)
	}
	e.notify("notebookDocument/didOpen", object{
		"notebookDocument": object{
			"uri": e.uri("demo.ipynb"), "notebookType": "jupyter-notebook", "version": 1, "cells": cells,
		},
		"cellTextDocuments": items,
	})
	return uris
}

func (e *editor) changeCells(change object) {
	e.notify("notebookDocument/didChange", object{
		"notebookDocument": object{"uri": e.uri("demo.ipynb"), "version": 2}, "change": object{"cells": change},
	})
}

func TestACellIsCheckedWithThoseAboveIt(t *testing.T) {
	e := start(t, rich)
	cells := e.openNotebook(importingCell, timingCell)
	e.wantCodes(cells[0])
	found := e.wantCodes(cells[1], "event-before-sync")
	if line := found[0].Range.Start.Line; line != 2 {
		t.Errorf("the finding is on line %d of its cell", line)
	}

	fixed := strings.Replace(timingCell, "print", "end.synchronize()\nprint", 1)
	e.texts[cells[1]], e.versions[cells[1]] = fixed, 2
	e.changeCells(object{"textContent": []object{{
		"document": object{"uri": cells[1], "version": 2}, "changes": []object{{"text": fixed}},
	}}})
	e.wantCodes(cells[1])
}

func TestCellsFollowAChangeOfStructure(t *testing.T) {
	e := start(t, rich)
	timing := e.openNotebook(timingCell)[0]
	e.wantCodes(timing)

	added, cell, item := e.cell("new", importingCell)
	e.changeCells(object{"structure": object{
		"array": object{"start": 0, "deleteCount": 0, "cells": []object{cell}}, "didOpen": []object{item},
	}})
	e.wantCodes(timing, "event-before-sync")

	e.changeCells(object{"structure": object{
		"array": object{"start": 0, "deleteCount": 1}, "didClose": []object{{"uri": added}},
	}})
	e.wantCodes(timing)
}

func TestACellHasItsNotebooksConfiguration(t *testing.T) {
	e := start(t, rich)
	e.save(".warplint.toml", "[rules]\nevent-before-sync = \"off\"\n")
	e.wantCodes(e.openNotebook(importingCell, timingCell)[1])
}

func TestClosingANotebookClearsItsCells(t *testing.T) {
	e := start(t, rich)
	cell := e.openNotebook(importingCell + timingCell)[0]
	e.wantCodes(cell, "event-before-sync")
	e.notify("notebookDocument/didClose", object{
		"notebookDocument": object{"uri": e.uri("demo.ipynb")}, "cellTextDocuments": []object{{"uri": cell}},
	})
	left := e.published(cell).Diagnostics
	if len(left) > 0 {
		t.Errorf("a closed cell keeps %+v", left)
	}
}

func TestACellInAnotherLanguageStandsAlone(t *testing.T) {
	e := start(t, rich)
	e.openNotebook(importingCell)
	added, cell, item := e.cell("new", "int wait() { return cudaThreadSynchronize(); }\n")
	item["languageId"] = "cuda-cpp"
	e.changeCells(object{"structure": object{
		"array": object{"start": 1, "deleteCount": 0, "cells": []object{cell}}, "didOpen": []object{item},
	}})
	e.wantCodes(added, "removed-api")
}

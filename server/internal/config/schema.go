package config

import (
	"encoding/json"

	"github.com/warplint/warplint/analyzers"
)

// An object is a part of a JSON schema.
type object = map[string]any

// Schema returns the JSON schema of a configuration file.
func Schema() ([]byte, error) {
	var severities []string
	for severity := analyzers.Off; severity <= analyzers.Error; severity++ {
		severities = append(severities, severity.String())
	}
	return json.MarshalIndent(object{
		"$schema":              "http://json-schema.org/draft-07/schema#",
		"title":                FileName,
		"type":                 "object",
		"additionalProperties": false,
		"properties":           keySchemas(),
		"definitions": object{
			"name": object{"enum": analyzers.RuleNames()}, "severity": object{"enum": severities},
		},
	}, "", "  ")
}

// keySchemas has an entry for each key at the top of a configuration file.
func keySchemas() object {
	text, name := object{"type": "string"}, object{"$ref": "#/definitions/name"}
	list := func(description string, items object) object {
		return object{"description": description, "type": "array", "items": items}
	}
	return object{
		"toolkit": object{
			"description": "The CUDA toolkit that you build with, such as \"12.4\".",
			"type":        []string{"string", "number"}, "pattern": `^[1-9]\d?(\.\d+){0,2}$`,
		},
		"architectures": list("The GPUs that you build for, such as \"sm_86\".",
			object{"type": []string{"string", "number"}, "pattern": architecturePattern.String()}),
		"platform": object{"description": "Where the program runs.", "enum": platforms},
		"defines": list("Macros: NAME or NAME=value.",
			object{"type": "string", "pattern": definePattern.String()}),
		"include-paths": list("Folders of headers, absolute or relative to this file.", text),
		"functions": list("The project's own allocators, frees, check macros, barriers and functions that "+
			"never return.", text),
		"compile-commands": object{
			"description": "The path of compile_commands.json, if warplint does not find it.", "type": "string",
		},
		"exclude": list("Patterns of paths that are not checked.", text),
		rulesTable: object{
			"description": "A severity, or \"off\", for a rule or a category.",
			"type":        "object", "propertyNames": name,
			"additionalProperties": object{"$ref": "#/definitions/severity"},
		},
		ignoresTable: object{
			"description": "For a pattern of paths, the rules and categories that are off there.",
			"type":        "object", "additionalProperties": object{"type": "array", "items": name},
		},
	}
}

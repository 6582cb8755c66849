package workspace

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// A Scope is what a front end knows of a document's surroundings.
type Scope struct {
	// Root is the workspace folder. It may be empty.
	Root string
	// Defaults yield to the configuration file, and Overrides win over it.
	Defaults, Overrides config.Settings
}

// A Plan says how to analyse one document.
type Plan struct {
	Options analyzers.Options
	// Key is the document's path within its project, the same on every machine.
	Key string
	// Project is the folder whose files are searched for headers and launches, or empty.
	Project string
	// Config is the nearest configuration file, or nil.
	Config *config.File
	// Excluded is true if Config leaves the document out.
	Excluded bool
	// Build is the compilation database or CMake file that was consulted, or empty.
	Build string
	// Problems has a sentence for each build file that could not be used.
	Problems []string
	// Inputs lists the files that were read or looked for.
	Inputs []string
}

// Plan returns the plan for the document at path. Text with no file has an
// empty path, and is configured as if it lay in the scope's root.
func (s *Snapshot) Plan(path string, scope Scope) Plan {
	var plan Plan
	plan.Config, plan.Inputs = s.Config(path, scope.Root)
	plan.Key = s.key(path, scope.Root, plan.Config)

	settings, roots := scope.Defaults, []string{scope.Root}
	if plan.Config != nil {
		settings, roots = plan.Config.Settings(path).Over(settings), []string{plan.Config.Dir(), scope.Root}
		plan.Excluded = plan.Config.Excludes(path)
	}
	settings = scope.Overrides.Over(settings)
	if path != "" && !plan.Excluded {
		b := s.findBuild(path, settings.Database)
		plan.Build, plan.Problems, plan.Inputs = b.source, b.problems, append(plan.Inputs, b.inputs...)
		settings.Target = withBuild(settings.Target, b.target)
	}
	for _, root := range slices.Compact(roots) {
		if root != "" {
			settings.Target.IncludePaths = slices.Concat(settings.Target.IncludePaths,
				[]string{root, filepath.Join(root, "include")})
		}
	}
	plan.Options = analyzers.Options{Target: settings.Target, Severities: settings.Severities, Files: s}
	root := s.projectRoot(path, scope.Root)
	if root != "" {
		plan.Project, plan.Options.Workspace = root, project{s, root}
		plan.Options.Index = func() *analyzers.Index { return s.Index(root) }
	}
	if scope.Root != "" {
		plan.Options.Scripts = func() []string { return s.Scripts(scope.Root) }
	}
	return plan
}

// withBuild fills in what the user did not choose. The user's macros and include
// paths add to the build's.
func withBuild(chosen, built analyzers.Target) analyzers.Target {
	chosen.Toolkit = cmp.Or(chosen.Toolkit, built.Toolkit)
	if chosen.Architectures == nil {
		chosen.Architectures = built.Architectures
	}
	chosen.Defines = slices.Concat(built.Defines, chosen.Defines)
	chosen.IncludePaths = slices.Concat(chosen.IncludePaths, built.IncludePaths)
	return chosen
}

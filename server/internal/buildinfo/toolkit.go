package buildinfo

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/warplint/warplint/analyzers"
)

var (
	// versionedFolder matches where NVIDIA's installers put a toolkit: cuda-12.4, CUDA\v12.4.
	versionedFolder = regexp.MustCompile(`(?i)(?:^|[/\\])cuda(?:-|[/\\]v?)(\d{1,2}\.\d{1,2})(?:\.\d+)?(?:[/\\]|$)`)
	cmakeRecord     = regexp.MustCompile(`CMAKE_CUDA_COMPILER_TOOLKIT_VERSION "([\d.]+)"|` +
		`CMAKE_CUDA_COMPILER_ID "NVIDIA"\)\s*set\(CMAKE_CUDA_COMPILER_VERSION "([\d.]+)"`)
)

// toolkitOf tries the toolkit's path, what CMake recorded in the build folder,
// and then the toolkit's own record.
func toolkitOf(f *flags, buildDir string, files Files) analyzers.Version {
	v := versionInPaths(slices.Concat(f.toolkitPaths, f.includes)...)
	if !v.IsZero() {
		return v
	}
	for _, dir := range []string{buildDir, f.dir} { // the database may be a copy, or a link
		for _, path := range files.Glob(dir, "CMakeFiles/[0-9]*/CMakeCUDACompiler.cmake") {
			text, _ := files.ReadFile(path)
			m := cmakeRecord.FindStringSubmatch(text)
			if m != nil {
				return version(m[1] + m[2])
			}
		}
	}
	if len(f.toolkitPaths) == 0 || !filepath.IsAbs(f.toolkitPaths[0]) {
		return analyzers.Version{}
	}
	var record struct{ CUDA struct{ Version string } }
	text, _ := files.ReadFile(filepath.Join(f.toolkitPaths[0], "..", "..", "version.json"))
	_ = json.Unmarshal([]byte(text), &record) // without it, the version is unknown
	return version(record.CUDA.Version)
}

func versionInPaths(paths ...string) analyzers.Version {
	for _, path := range paths {
		m := versionedFolder.FindStringSubmatch(path)
		if m != nil {
			return version(m[1])
		}
	}
	return analyzers.Version{}
}

// version returns the zero version for anything else than a version.
func version(text string) analyzers.Version {
	v, _ := analyzers.ParseVersion(text)
	return v
}

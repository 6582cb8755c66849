package buildinfo_test

import (
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/buildinfo"
)

// files maps absolute paths to texts.
type files map[string]string

func (f files) ReadFile(path string) (string, error) {
	text, ok := f[filepath.ToSlash(path)]
	if ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

func (f files) Glob(dir, pattern string) (paths []string) {
	tree := fstest.MapFS{}
	for path := range f {
		tree[path[1:]] = &fstest.MapFile{}
	}
	names, _ := fs.Glob(tree, filepath.ToSlash(dir)[1:]+"/"+pattern)
	for _, name := range names {
		paths = append(paths, "/"+name)
	}
	return paths
}

func wantTarget(t *testing.T, name string, got, want analyzers.Target) {
	t.Helper()
	diff := cmp.Diff(want, got, cmpopts.EquateEmpty())
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

const database = `[
{"directory": "/p/build", "file": "/p/host/io.cpp",
 "arguments": ["c++", "-DHOST", "-I", "../host", "-c", "/p/host/io.cpp"]},
{"directory": "/p/build", "file": "../gpu/a.cu",
 "command": "ccache /opt/cuda/bin/nvcc -DNAME=\\\"a\\ b\\\" -DGONE=1 -UGONE ` +
	`--options-file CMakeFiles/a.dir/includes_CUDA.rsp ` +
	`\"--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]\" ` +
	`-gencode arch=compute_80,code=sm_80 -x cu -c ../gpu/a.cu"}
]`

func TestDatabase(t *testing.T) {
	disk := files{
		"/p/build/CMakeFiles/a.dir/includes_CUDA.rsp": `-I"/p/my headers" -I/opt/cuda/include -isystem ` +
			`/usr/include/x @CMakeFiles/a.dir/includes_CUDA.rsp`,
		"/opt/cuda/include/cuda_runtime_api.h": "",
		"/opt/cuda/version.json":               `{"cuda": {"name": "CUDA SDK", "version": "12.6.3"}}`,
	}
	d, err := buildinfo.ParseDatabase("/p/build/compile_commands.json", database)
	if err != nil {
		t.Fatal(err)
	}
	gpu := analyzers.Target{
		Toolkit: analyzers.Version{Major: 12, Minor: 6}, Architectures: []int{80, 90},
		Defines: []string{`NAME="a b"`}, IncludePaths: []string{"/p/my headers"},
	}
	host := gpu
	host.Defines, host.IncludePaths = []string{"HOST"}, []string{"/p/host"}
	for path, want := range map[string]analyzers.Target{
		"/p/gpu/a.cu": gpu, "/p/include/a.cuh": gpu, "/p/host/io.cpp": host, "/p/host/io.h": host,
	} {
		wantTarget(t, path, d.Target(path, disk), want)
	}

	disk["/p/build/CMakeFiles/3.28.1/CMakeCUDACompiler.cmake"] = "set(CMAKE_CUDA_COMPILER_ID \"NVIDIA\")\n" +
		"set(CMAKE_CUDA_COMPILER_VERSION \"11.8.89\")\n"
	got := d.Target("/p/gpu/a.cu", disk).Toolkit.String()
	if got != "11.8" {
		t.Errorf("with CMake's record, the toolkit is %s", got)
	}
}

func TestToolkitInPath(t *testing.T) {
	for command, want := range map[string]string{
		`/usr/local/cuda-12.4/bin/nvcc`: "12.4",
		`\"C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v11.7\\bin\\nvcc.exe\"`: "11.7",
		`/apps/cuda/12.2.1/bin/nvcc -I/home/me/cuda-9.0/`:                                 "12.2",
		`clang++ --cuda-path=/usr/local/cuda-12.1`:                                        "12.1",
		`nvcc -I/src/barracuda-2.1/include`:                                               "0.0",
	} {
		d, err := buildinfo.ParseDatabase("/p/compile_commands.json", `[{"file": "a.cu", "command": "`+command+`"}]`)
		if err != nil {
			t.Fatal(err)
		}
		got := d.Target("/p/a.cu", files{}).Toolkit.String()
		if got != want {
			t.Errorf("%s: toolkit %s, want %s", command, got, want)
		}
	}
}

const topList = `
project(heat LANGUAGES CUDA) # add_compile_definitions(COMMENTED)
#[[ add_compile_definitions(BRACKETED)
]]
find_package(CUDAToolkit 12.2 REQUIRED)
IF(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES "75-real;86" CACHE STRING "GPUs")
ENDIF()
set(TILE 16)
set(MODE 1)
if((FAST OR SMALL) AND UNIX)
  add_compile_definitions(SOMETIMES)
  set(MODE 2)
  include_directories(fast)
endif()
add_definitions(-DTILE=${TILE} -DMODE=${MODE} -Wall)
include_directories(${PROJECT_SOURCE_DIR}/common ${ELSEWHERE}/include)
include_directories(SYSTEM vendor)
`

func TestCMake(t *testing.T) {
	disk := files{"/p/CMakeLists.txt": topList, "/p/src/CMakeLists.txt": `
set(SOURCES b.cu)
list(APPEND SOURCES a.cu)
add_executable(${PROJECT_NAME} ${SOURCES})
add_executable(other c.cu)
target_compile_definitions(heat PRIVATE OWN=1 $<$<CONFIG:Debug>:DEBUG>)
target_include_directories(heat PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/inc> $<INSTALL_INTERFACE:include>)
set_target_properties(other PROPERTIES CUDA_ARCHITECTURES "90a;100" CXX_STANDARD 17)
`}
	var lists []*buildinfo.CMakeFile
	for _, path := range []string{"/p/CMakeLists.txt", "/p/src/CMakeLists.txt"} {
		lists = append(lists, buildinfo.ParseCMake(path, disk[path]))
	}
	want := analyzers.Target{
		Toolkit: analyzers.Version{Major: 12, Minor: 2}, Architectures: []int{75, 86},
		Defines: []string{"TILE=16", "OWN=1"}, IncludePaths: []string{"/p/fast", "/p/common", "/p/src/inc"},
	}
	wantTarget(t, "a.cu", buildinfo.FromCMake("/p/src/a.cu", lists, disk), want)
	want.Architectures, want.Defines = []int{90, 100}, []string{"TILE=16"}
	wantTarget(t, "c.cu", buildinfo.FromCMake("/p/src/c.cu", lists, disk), want)
}

// FuzzBuildFiles feeds one text to every reader. None may panic, hang, or take
// an unresolved variable for a macro.
func FuzzBuildFiles(f *testing.F) {
	f.Add(topList)
	f.Add(database)
	f.Add("set(A x)\n" + strings.Repeat("set(A ${A}${A}${A})\n", 64) + "add_compile_definitions(${A})")
	f.Fuzz(func(t *testing.T, text string) {
		disk, list := files{"/p/o.rsp": text}, buildinfo.ParseCMake("/p/CMakeLists.txt", text)
		for _, define := range buildinfo.FromCMake("/p/a.cu", []*buildinfo.CMakeFile{list}, disk).Defines {
			if strings.Contains(define, "$") {
				t.Errorf("defined %q", define)
			}
		}
		for _, text := range []string{text, `[{"file": "a.cu", "command": "nvcc @o.rsp"}]`} {
			d, err := buildinfo.ParseDatabase("/p/compile_commands.json", text)
			if err == nil {
				d.Target("/p/a.cu", disk)
			}
		}
	})
}

// The results for nvcc are those of "nvcc --dryrun".
func TestMacrosOfACommand(t *testing.T) {
	const perThread = "CUDA_API_PER_THREAD_DEFAULT_STREAM=1"
	for command, want := range map[string][]string{
		`nvcc -DA,B=2`:                                  {"A", "B=2"},
		`nvcc -DA,B,C -UA,C`:                            {"B"},
		`nvcc '-DA=1\,2' '-DB="x,y"'`:                   {"A=1,2", `B="x,y"`},
		`g++ -DA=1,2`:                                   {"A=1,2"},
		`nvcc --default-stream per-thread`:              {perThread},
		`nvcc -default-stream=per-thread`:               {perThread},
		`nvcc --default-stream legacy`:                  nil,
		`ccache nvcc.exe --define-macro=A,B -c /p/a.cu`: {"A", "B"},
	} {
		text := `[{"directory": "/p", "file": "a.cu", "command": ` + strconv.Quote(command) + `}]`
		d, err := buildinfo.ParseDatabase("/p/compile_commands.json", text)
		if err != nil {
			t.Fatal(err)
		}
		wantTarget(t, command, d.Target("/p/a.cu", files{}), analyzers.Target{Defines: want})
	}
}

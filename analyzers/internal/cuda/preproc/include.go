package preproc

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// An Include is an #include directive of the main file.
type Include struct {
	Name string
	Span lint.Span
	// Conditional is true inside an #if group.
	Conditional bool
	// Position is the number of tokens that the unit had after the directive.
	Position int
}

// A header is a file that an #include found.
type header struct {
	doc    *lint.Document
	tokens []token.Token
}

type includeKey struct {
	dir, name string
	quoted    bool
}

func (p *preprocessor) include(f *file, line []token.Token) {
	name, quoted := includedName(line[2:])
	if name == "" {
		name, quoted = includedName(p.expandAll(line[2:]))
	}
	switch h := p.find(f, name, quoted); {
	case h == nil:
		if quoted && !isToolkitHeader(name) {
			p.apply(effect{kind: misses, name: name})
		}
	case p.once[h.doc.Path] || slices.Contains(p.open, h.doc.Path) || p.isGuarded(h):
	case len(p.linked.starts) > 0 && p.hasRead(h.doc.Path): // a linked file sees what it declares already
	case len(p.open) >= maxIncludeDepth:
		p.limit("Includes nest more than %d deep; the deeper ones were not read.", maxIncludeDepth)
	case len(p.Docs) >= maxFiles:
		p.limit("More than %d files are included; the later ones were not read.", maxFiles)
	case len(p.Tokens)+len(h.tokens) > maxTokens:
		p.limit("The file and its headers have more than %d tokens; the later headers were not read.", maxTokens)
	case p.ctx.Err() != nil:
	case p.atOpening():
		p.enterFromOpening(name, h)
	default:
		p.enter(h)
	}
	if f.index == 0 {
		p.Includes = append(p.Includes, Include{name, spanOf(line), len(f.conditionals) > 0, len(p.Tokens)})
	}
}

// enter reads a header into the unit.
func (p *preprocessor) enter(h *header) {
	p.Docs = append(p.Docs, h.doc)
	if p.cfg.Admit != nil {
		p.cfg.Admit(len(p.Tokens) + len(h.tokens))
	}
	p.read(&file{doc: h.doc, index: uint16(len(p.Docs) - 1), rest: h.tokens})
}

// isGuarded reports whether h is one #ifndef group whose macro is now defined.
func (p *preprocessor) isGuarded(h *header) bool {
	t := h.tokens
	if len(t) < 3 || t[0].Text != "#" || t[1].Text != "ifndef" || p.Macros[t[2].Text] == nil {
		return false
	}
	f := file{rest: t[3:]}
	f.skipBranch()
	return len(f.rest) == 2
}

func includedName(args []token.Token) (name string, quoted bool) {
	switch {
	case len(args) > 0 && args[0].Kind == token.String:
		return strings.Trim(args[0].Text, `"`), true
	case len(args) > 2 && args[0].Text == "<" && args[len(args)-1].Text == ">":
		return spell(args[1 : len(args)-1]), false
	}
	return "", false
}

// find looks for a header as a compiler would. Since no build says where a
// project keeps its headers, it then tries the usual places above the file, and the whole workspace.
func (p *preprocessor) find(f *file, name string, quoted bool) *header {
	if p.cfg.Files == nil || isNeverRead(name) {
		return nil
	}
	key := includeKey{filepath.Dir(f.doc.Path), filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")), quoted}
	h, ok := p.resolved[key]
	if ok {
		return h
	}
	h = p.firstOf(p.candidates(key, f.doc.Path != ""))
	if h == nil && !isSystemHeader(name) && !filepath.IsAbs(key.name) {
		found := searchWorkspace(p.cfg.Files, key.dir, key.name)
		p.searches = append(p.searches, search{key.dir, key.name, found})
		if found != "" {
			h = p.header(found)
		}
	}
	if !p.atOpening() { // an inclusion must not rest on readings that only this main file made
		p.resolved[key] = h
	}
	return h
}

// isNeverRead reports whether name is a header of the C++ library or of the toolkit.
func isNeverRead(name string) bool { return filepath.Ext(name) == "" || isToolkitHeader(name) }

// firstOf returns the first of some files that can be read, or nil.
func (p *preprocessor) firstOf(paths iter.Seq[string]) *header {
	for path := range paths {
		h := p.header(path)
		if h != nil {
			return h
		}
	}
	return nil
}

// header returns the file at path, or nil if that cannot be read.
func (p *preprocessor) header(path string) *header {
	if p.absent[path] {
		return nil
	}
	text, err := p.cfg.Files.ReadFile(path)
	p.readings = append(p.readings, reading{path, text, err == nil})
	if err != nil {
		p.absent[path] = !p.atOpening() // as in find
		return nil
	}
	h := p.cfg.Cache.header(path, text)
	if p.cfg.Rename != nil {
		h = &header{h.doc, p.cfg.Rename(h.tokens)}
	}
	return h
}

// candidates yields the paths at which a header may lie, the likeliest first.
func (p *preprocessor) candidates(key includeKey, hasFolder bool) iter.Seq[string] {
	if filepath.IsAbs(key.name) {
		return slices.Values([]string{key.name})
	}
	return func(yield func(string) bool) {
		in := func(dir, folder string) bool { return yield(filepath.Join(dir, folder, key.name)) }
		isLocal := key.quoted && hasFolder
		if isLocal && !in(key.dir, "") {
			return
		}
		for _, dir := range p.cfg.IncludePaths {
			if !in(dir, "") {
				return
			}
		}
		const levels = 3 // parent folders, which usually reaches the project's root
		for dir, n := key.dir, 0; isLocal && n <= levels; dir, n = filepath.Dir(dir), n+1 {
			if n > 0 && !in(dir, "") || !in(dir, "include") {
				return
			}
		}
	}
}

// isToolkitHeader reports whether name comes with the CUDA toolkit. Those are
// never read: the catalog says more about their functions than they do.
func isToolkitHeader(name string) bool {
	dir, _, ok := strings.Cut(name, "/")
	if ok {
		return dir == "cub" || dir == "thrust" || dir == "cooperative_groups" || dir == "crt" || dir == "nvtx3" ||
			dir == "hip" || dir == "hipcub"
	}
	switch strings.TrimSuffix(name, ".h") {
	case "cuda", "cuda_runtime", "cuda_runtime_api", "cuda_fp16", "cuda_bf16", "cuda_fp8", "cuda_gl_interop",
		"cuda_egl_interop", "cuda_d3d9_interop", "cuda_d3d10_interop", "cuda_d3d11_interop", "cudaGL",
		"cuda_profiler_api", "cuda_pipeline", "device_launch_parameters", "device_functions", "driver_types",
		"driver_functions", "vector_types", "vector_functions", "math_constants", "cooperative_groups", "mma",
		"cublas", "cublas_v2", "cublasLt", "cufft", "curand", "curand_kernel", "cusparse", "cusolverDn", "cuComplex":
		return true
	}
	return false
}

version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - fatcontext
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - godot
    - intrange
    - lll
    - makezero
    - mirror
    - modernize
    - nakedret
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    depguard:
      rules:
        engine:
          files: ["**/analyzers/**"]
          deny:
            - pkg: github.com/warplint/warplint/server
              desc: the engine knows nothing of its front ends
            - pkg: go.uber.org/zap
              desc: the engine writes no log
            - pkg: log$
              desc: the engine writes no log
            - pkg: log/slog
              desc: the engine writes no log
        protocol:
          files: ["$all", "!**/server/internal/lsp/**"]
          deny:
            - pkg: go.lsp.dev
              desc: only server/internal/lsp speaks the protocol
        source-text:
          files: ["**/analyzers/internal/cuda/**", "!$test"]
          deny:
            - pkg: regexp
              desc: source is read through tokens, syntax and values, never through patterns
        source:
          files: ["**/analyzers/internal/cuda/**"]
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs
              desc: source analysis stands alone
            - pkg: github.com/warplint/warplint/analyzers/internal/commands
              desc: source analysis stands alone
        simt:
          files:
            - "**/analyzers/internal/simt/**"
            - "**/analyzers/internal/node/**"
            - "**/analyzers/internal/poly/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: traces know no source language
            - pkg: github.com/warplint/warplint/analyzers/internal/catalog
              desc: traces know no source language
            - pkg: github.com/warplint/warplint/analyzers/internal/lint
              desc: traces know no source language
        # The layers of source analysis. The compiler holds the rest of their order, as the reverse would be a cycle.
        front-end:
          files:
            - "**/analyzers/internal/cuda/token/**"
            - "**/analyzers/internal/cuda/preproc/**"
            - "**/analyzers/internal/cuda/syntax/**"
            - "**/analyzers/internal/cuda/sema/**"
            - "**/analyzers/internal/cuda/hostflow/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/simt
              desc: only devflow runs kernels
        interpreters:
          files:
            - "**/analyzers/internal/cuda/hostflow/**"
            - "**/analyzers/internal/cuda/devflow/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda/check
              desc: interpreters know no rule
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda/rules
              desc: interpreters know no rule
        unitcache:
          files: ["**/analyzers/internal/cuda/unitcache/**", "!$test"]
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda/rules
              desc: the cache knows no rule
        host-rules:
          files:
            - "**/analyzers/internal/cuda/rules/host/**"
            - "**/analyzers/internal/cuda/rules/porting/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda/rules/device
              desc: host rules read a kernel's summary, through kernelrun
            - pkg: github.com/warplint/warplint/analyzers/internal/simt/witness
              desc: host rules read a kernel's summary, through kernelrun
        kernel-rules:
          files:
            - "**/analyzers/internal/cuda/rules/device/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda/rules/host
              desc: what rules share is in check
        # The layers of Python.
        python:
          files:
            - "**/analyzers/internal/python/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs
              desc: source analysis stands alone
            - pkg: github.com/warplint/warplint/analyzers/internal/profile
              desc: source analysis stands alone
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda/
              desc: Python hands text to package cuda, and knows none of its parts
        python-model:
          files:
            - "**/analyzers/internal/python/syntax/**"
            - "**/analyzers/internal/python/sema/**"
            - "**/analyzers/internal/python/arrays/**"
            - "**/analyzers/internal/python/hostflow/**"
            - "**/analyzers/internal/python/triton/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/python/check
              desc: the front end and the interpreters know no rule
            - pkg: github.com/warplint/warplint/analyzers/internal/python/rules
              desc: the front end and the interpreters know no rule
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: only embedded kernels and cells go to the analysis of C++
        python-rules:
          files:
            - "**/analyzers/internal/python/check/**"
            - "**/analyzers/internal/python/rules/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: only embedded kernels and cells go to the analysis of C++
            - pkg: github.com/warplint/warplint/analyzers/internal/python/embedded
              desc: what rules share is in check
        below-python:
          files:
            - "**/analyzers/internal/cuda/**"
            - "**/analyzers/internal/commands/**"
            - "**/analyzers/internal/excerpt/**"
            - "**/analyzers/internal/lint/**"
            - "**/analyzers/internal/catalog/**"
            - "**/analyzers/internal/simt/**"
            - "**/analyzers/internal/project/**"
            - "**/analyzers/internal/logs/**"
            - "**/analyzers/internal/profile/**"
            - "!$test"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/python
              desc: Python is a front end to the others, never the reverse
        commands:
          files: ["**/analyzers/internal/commands/**"]
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs
              desc: logs use commands, never the reverse
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: facts about CUDA come from the catalog
        logs:
          files: ["**/analyzers/internal/logs/**"]
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: facts about CUDA come from the catalog
        logs-core:
          files:
            - "**/analyzers/internal/logs/advice/**"
            - "**/analyzers/internal/logs/job/**"
            - "**/analyzers/internal/logs/messages/**"
            - "**/analyzers/internal/logs/record/**"
            - "**/analyzers/internal/logs/report/**"
            - "**/analyzers/internal/logs/scan/**"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/readers
              desc: only package logs lists the formats
        logs-no-wording:
          files:
            - "**/analyzers/internal/logs/advice/**"
            - "**/analyzers/internal/logs/job/**"
            - "**/analyzers/internal/logs/record/**"
            - "**/analyzers/internal/logs/report/**"
            - "**/analyzers/internal/logs/scan/**"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/messages
              desc: only readers know what tools print
        logs-reading:
          files:
            - "**/analyzers/internal/logs/advice/**"
            - "**/analyzers/internal/logs/messages/**"
            - "**/analyzers/internal/logs/readers/**"
            - "**/analyzers/internal/logs/record/**"
            - "**/analyzers/internal/logs/scan/**"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/report
              desc: findings are made after the scan, from the record
        logs-reporting:
          files:
            - "**/analyzers/internal/logs/advice/**"
            - "**/analyzers/internal/logs/job/**"
            - "**/analyzers/internal/logs/messages/**"
            - "**/analyzers/internal/logs/record/**"
            - "**/analyzers/internal/logs/report/**"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/scan
              desc: a finished record is all that they need
        logs-text:
          files:
            - "**/analyzers/internal/logs/logtext/**"
            - "**/analyzers/internal/logs/prefilter/**"
            - "**/analyzers/internal/logs/quoted/**"
            - "**/analyzers/internal/logs/rules/**"
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/record
              desc: these packages lie below the record
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/readers
              desc: these packages lie below the record
            - pkg: github.com/warplint/warplint/analyzers/internal/logs/messages
              desc: these packages lie below the record
        profile:
          files: ["**/analyzers/internal/profile/**", "!$test"]
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/logs
              desc: logs use profiles, never the reverse
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: a profile is judged without its source
        vocabulary:
          files: ["**/analyzers/internal/lint/**", "**/analyzers/internal/catalog/**"]
          deny:
            - pkg: github.com/warplint/warplint/analyzers/internal/cuda
              desc: the vocabulary and the catalog lie below the analyzers
            - pkg: github.com/warplint/warplint/analyzers/internal/logs
              desc: the vocabulary and the catalog lie below the analyzers
            - pkg: github.com/warplint/warplint/analyzers/internal/commands
              desc: the vocabulary and the catalog lie below the analyzers
    errcheck:
      # Writers that can fail are buffered, and report it when they are flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: standard output carries the protocol; write to the io.Writer that was passed in
    gocognit:
      min-complexity: 30
    gocritic:
      enabled-checks: [initClause]
    govet:
      enable: [nilness, sortslice, unusedwrite]
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      # A function that takes t may be the body of a test, not a helper.
      test: { begin: false }
      benchmark: { begin: false }
      fuzz: { begin: false }
      tb: { name: false }

  exclusions:
    generated: strict
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/warplint/warplint]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

// Which documents go to the server. The server tells by content whether one concerns it.

export const languages = [
  ...["cuda-cpp", "cuda", "c", "cpp", "python"],
  ...["log", "plaintext"],
  ...["shellscript", "bat", "powershell", "makefile", "cmake", "dockerfile"],
];

// Those that the server asks for when it syncs a notebook.
const cellLanguages = ["python", "cuda-cpp", "shellscript"];

// Names whose language id depends on which other extensions are installed.
const patterns = [
  "**/*.{cu,cuh,hip}",
  "**/*.{log,out,err,stdout,stderr,csv,jsonl,ndjson}",
  "**/*.{log,out,err,o,e}*[0-9]",
  "**/*.{sbatch,slurm,pbs,cmake}",
  "**/CMakeLists.txt",
  "**/{tasks,launch}.json",
  "**/.warplint.toml",
];

/** The scheme of a terminal's output, opened as a read-only log. The server knows it too. */
export const terminalScheme = "warplint-terminal";

// The schemes leave out a diff's old side, and output channels: they have the language "log",
// so the server would analyse its own.
export const documentSelector = [
  ...languages.map((language) => ({ scheme: "file", language })),
  ...patterns.map((pattern) => ({ scheme: "file", pattern })),
  ...cellLanguages.map((language) => ({ scheme: "vscode-notebook-cell", language })),
  { scheme: "untitled" },
  { scheme: terminalScheme },
];

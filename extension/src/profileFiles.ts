// Tells a profile from other JSON and SQLite files, which belong to other editors. It needs no server.

import fs from "node:fs/promises";
import zlib from "node:zlib";

const headSize = 256 * 1024;

/** The names that a profile may have. Those that only profiles have are in the manifest. */
export const profileGlob = "**/*.{ncu-rep,sqlite,trace.json,trace.json.gz,csv}";

export async function holdsProfile(file: string): Promise<boolean> {
  if (/\.(ncu-repz?|nsys-rep)$/i.test(file)) {
    return true;
  }
  if (!/\.(sqlite|json|json\.gz)$/i.test(file)) {
    return false;
  }
  const head = await readHead(file).catch(() => "");
  return head.startsWith("SQLite format 3\0")
    ? head.includes("CREATE TABLE StringIds")
    : /^\s*\{/.test(head) && head.includes('"deviceProperties"') && head.includes('"traceEvents"');
}

async function readHead(file: string): Promise<string> {
  const handle = await fs.open(file);
  try {
    const packed = file.toLowerCase().endsWith(".gz");
    // Deflate packs at most a thousand bytes into one, which bounds what a small head unpacks to.
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(packed ? headSize / 16 : headSize));
    const head = buffer.subarray(0, bytesRead);
    return (packed ? zlib.gunzipSync(head, { finishFlush: zlib.constants.Z_SYNC_FLUSH }) : head).toString(
      "latin1",
    );
  } finally {
    await handle.close();
  }
}

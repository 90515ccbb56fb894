/** Bundles the scripts, and has Pyodide compile the Python that a page would. `node.py` runs it. */

import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { loadPyodide } from "pyodide";

// Node would print the whole of Pyodide's one-line source before the message.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

const bundling = { bundle: true, minify: true, outdir: "out", target: "es2022", logLevel: "error" };
await build({ ...bundling, entryPoints: ["main.ts", "offline.ts"] });
await build({ ...bundling, entryPoints: ["worker.ts"], format: "esm", external: ["node:*", "ws"] });

const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.unpackArchive(new Uint8Array(await readFile("engine.zip")), "zip", { extractDir: "/" });
pyodide.runPython("import sys; sys.path.append('/engine')");
pyodide.pyimport("minimaze.lab.browser.compiling").compile_archives("/tmp");
for (const name of ["engine.zip", "library.zip"]) {
  await writeFile(`out/${name}`, pyodide.FS.readFile(`/tmp/${name}`));
}

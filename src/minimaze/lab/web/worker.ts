/** The Web Worker in which Python runs, so that the page can always end it. */

import { loadPyodide } from "pyodide";
import { capMemory, installAlarm, limitedOutput } from "./limits";
import type { FromWorker, Job, Runtime, ToWorker } from "./protocol";

const send: (message: FromWorker) => void = (message) => postMessage(message);
const ranOutOfMemory = capMemory();
let print = (_bytes: Uint8Array) => {};
let runJob: (job: string) => string;

/** Counts every download, and does not rely on the host to know what a .wasm file is. */
function watchDownloads(total: number): void {
  const plainFetch = fetch;
  let received = 0;
  globalThis.fetch = async (address, options) => {
    const response = await plainFetch(address, options).catch(() => undefined);
    if (!response?.ok || !response.body) throw new Error(`${address} could not be fetched`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        received += chunk.length;
        send({ kind: "loading", done: received / total });
        output.enqueue(chunk);
      },
    });
    const type = `${address}`.endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
    return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": type } });
  };
}

/** The page keeps the compiled Python for the next worker, which then starts sooner. */
function shareCompiling(earlier?: WebAssembly.Module): void {
  WebAssembly.instantiateStreaming = async (response, imports) => {
    const module = earlier ?? (await WebAssembly.compileStreaming(response));
    send({ kind: "compiled", compiled: module });
    return { module, instance: await WebAssembly.instantiate(module, imports) };
  };
}

async function start(runtime: Runtime, base: string): Promise<void> {
  const locate = (address: string) => new URL(address, base).href;
  watchDownloads(runtime.bytes);
  const download = async (address: string) => (await fetch(locate(address))).arrayBuffer();
  const script = await import(locate(`${runtime.pyodide}pyodide.asm.js`));
  const [pyodide, archives] = await Promise.all([
    loadPyodide({
      indexURL: locate(runtime.pyodide),
      stdLibURL: locate(runtime.library),
      createPyodideModule: script.default,
      env: { PYTHONHASHSEED: "0" },
    }),
    Promise.all(runtime.archives.map(download)),
  ]);
  const write = (bytes: Uint8Array) => {
    print(bytes);
    return bytes.length;
  };
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir: "/" });
  pyodide.runPython("import sys; sys.path.append('/engine')");
  const tell = (news: string) => send({ kind: "news", news: JSON.parse(news) });
  runJob = pyodide.pyimport("minimaze.lab.browser.jobs").start(tell, installAlarm(pyodide));
  send({ kind: "ready" });
}

function run(job: Job): void {
  print = limitedOutput((text) => send({ kind: "printed", text }));
  const outcome = JSON.parse(runJob(JSON.stringify(job)));
  // A worker never gives memory back, and a lowered recursion limit is for one job.
  send({ kind: "finished", outcome, spent: ranOutOfMemory() || job.shallow });
}

function die(error: unknown): void {
  const reason = ranOutOfMemory() ? `its memory ran out` : `${error}`;
  send({ kind: "died", reason, overflow: /call stack|too much recursion/i.test(reason) });
}

// Pyodide only logs a failed download, and then waits for ever.
console.warn = (...words) => words[0] instanceof Error && !runJob && die(words[0]);
self.onunhandledrejection = (event) => die(event.reason);
self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if (!("start" in data)) return run(data);
    shareCompiling(data.compiled);
    await start(data.start, data.base);
  } catch (error) {
    die(error);
  }
};

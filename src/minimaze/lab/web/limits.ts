/** Limits on time, memory and output, for Python in a worker. */

import type { PyodideAPI } from "pyodide";

const SIGALRM = 14;
const RING_AGAIN_MS = 50;
const ASKS_BETWEEN_LOOKS = 64;
const PAGE_BYTES = 65_536;
const MAX_MEGABYTES = 1024;
const MAX_CHARACTERS = 200_000;
const MAX_WRITES = 5_000;

/**
 * Returns a function that sets an alarm, in seconds. Pyodide keeps asking its interrupt buffer for
 * a signal. Only another thread could write to a real one, and that takes headers which static
 * hosts do not send, so this one answers by looking at the clock.
 */
export function installAlarm(pyodide: PyodideAPI): (seconds: number) => void {
  let deadline = Infinity;
  let asks = 0;
  const buffer = {
    get 0() {
      asks = (asks + 1) % ASKS_BETWEEN_LOOKS;
      if (asks || performance.now() < deadline) return 0;
      deadline = performance.now() + RING_AGAIN_MS;
      return SIGALRM;
    },
    set 0(_cleared) {},
  };
  pyodide.setInterruptBuffer(buffer as unknown as Int32Array);
  return (seconds) => {
    deadline = performance.now() + 1000 * seconds;
  };
}

/** Makes Python run out of memory before the tab does. Returns whether that has happened. */
export function capMemory(): () => boolean {
  const grow = WebAssembly.Memory.prototype.grow;
  let refused = false;
  WebAssembly.Memory.prototype.grow = function (pages: number) {
    if (this.buffer.byteLength + pages * PAGE_BYTES > MAX_MEGABYTES * 2 ** 20) {
      refused = true;
      throw new RangeError("out of memory");
    }
    return grow.call(this, pages);
  };
  return () => refused;
}

/** Passes on what one job prints, up to a limit. */
export function limitedOutput(send: (text: string) => void): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder();
  let room = MAX_CHARACTERS;
  let writes = MAX_WRITES;
  return (bytes) => {
    if (room < 0 || writes < 0) return;
    const text = decoder.decode(bytes, { stream: true });
    send(text.slice(0, room));
    room -= text.length;
    writes -= 1;
    if (room < 0 || writes < 0) send("\n[That is too much to show. Later output was dropped.]\n");
  };
}

/** Frames that show minimaze's own pages. A page runs its script, but cannot reach the lab. */

import { byId, make } from "./dom";
import type { Memory } from "./memory";

type Stored = Record<string, string>;

/** What a frame tells the lab: an item to store, or the data of a button that watches a game. */
interface Message {
  store?: [string, string | undefined];
  watch?: Record<string, string>;
}

/** This runs inside the frame, so it can use nothing from this file. */
function connect(stored: Stored): void {
  const send = (message: Message) => parent.postMessage(message, "*");
  const storage = {
    getItem: (key: string) => stored[key] ?? null,
    setItem(key: string, value: string) {
      stored[key] = value;
      send({ store: [key, value] });
    },
    removeItem(key: string) {
      delete stored[key];
      send({ store: [key, undefined] });
    },
  };
  Object.defineProperty(window, "localStorage", { value: storage });
  addEventListener("click", ({ target }) => {
    const button = (target as Element).closest<HTMLElement>("button[data-seed]");
    if (button) send({ watch: { ...button.dataset } as Record<string, string> });
  });
}

export class PageFrame {
  onWatch = (_game: Record<string, string>) => {};
  private holder: HTMLElement;

  constructor(
    id: string,
    private memory: Memory,
  ) {
    this.holder = byId(id);
    addEventListener("message", ({ source, data }: MessageEvent<Message>) => {
      if (!source || source !== this.holder.querySelector("iframe")?.contentWindow) return;
      if (data.watch) this.onWatch(data.watch);
      if (data.store) memory.set("frames", { ...this.stored(), [data.store[0]]: data.store[1] });
    });
  }

  /** Show a page, or nothing. */
  show(page?: string): void {
    this.holder.replaceChildren();
    if (!page) return;
    const frame = make("iframe", { title: this.holder.dataset.title ?? "" });
    frame.setAttribute("sandbox", "allow-scripts allow-forms allow-downloads allow-modals");
    const stored = JSON.stringify(this.stored()).replaceAll("<", "\\u003c");
    // Without a base of its own, a link within the page would load the lab into the frame.
    const head = `<head><base href="about:srcdoc"><script>(${connect})(${stored})</script>`;
    frame.srcdoc = page.replace("<head>", () => head);
    this.holder.append(frame);
  }

  private stored(): Stored {
    return this.memory.get("frames") ?? {};
  }
}

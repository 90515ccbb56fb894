/**
 * What the lab remembers besides the code: points, settings, trees, answers and reports. The code
 * is in `storage.ts`, which warns when the browser stores nothing, so failures here are silent.
 */

const VERSION = 1;

/** Return a short text that differs when the value does. It is the FNV-1a hash of its JSON. */
export function fingerprint(value: unknown): string {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return `${bytes.length}-${hash >>> 0}`;
}

function result<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Each value has a key of its own, so that two tabs overwrite as little as they can. */
export class Memory {
  private unsaved = new Map<string, unknown>();
  private database?: Promise<IDBDatabase>;

  constructor(private key: string) {}

  get<Value>(name: string): Value | undefined {
    if (this.unsaved.has(name)) return this.unsaved.get(name) as Value;
    try {
      const stored = JSON.parse(localStorage.getItem(`${this.key}:memory:${name}`) ?? "");
      return stored.version === VERSION ? stored.value : undefined;
    } catch {
      return undefined;
    }
  }

  set(name: string, value: unknown): void {
    try {
      const text = JSON.stringify({ version: VERSION, value });
      localStorage.setItem(`${this.key}:memory:${name}`, text);
      this.unsaved.delete(name);
    } catch {
      this.unsaved.set(name, value);
    }
  }

  /** Pages are large. They go to IndexedDB, where they take no room from the code. */
  async getLarge<Value>(name: string): Promise<Value | undefined> {
    if (this.unsaved.has(name)) return this.unsaved.get(name) as Value;
    return this.pages("readonly")
      .then((store) => result(store.get(name)))
      .catch(() => undefined);
  }

  /** Wait for this before showing the value: a reload undoes a write that is not complete. */
  async setLarge(name: string, value: unknown): Promise<void> {
    try {
      const store = await this.pages("readwrite");
      store.put(value, name);
      await new Promise((resolve, reject) => {
        store.transaction.oncomplete = resolve;
        store.transaction.onabort = reject;
      });
      this.unsaved.delete(name);
    } catch {
      this.unsaved.set(name, value); // until the page is closed
    }
  }

  private async pages(mode: IDBTransactionMode): Promise<IDBObjectStore> {
    if (!this.database) {
      const request = indexedDB.open(this.key, VERSION);
      request.onupgradeneeded = () => request.result.createObjectStore("pages");
      this.database = result(request);
    }
    return (await this.database).transaction("pages", mode).objectStore("pages");
  }
}

/** The service worker, which keeps the whole site so that it opens with no network. */

/** `minimaze lab` puts this before the script. Each file's name changes with its content. */
declare const SITE: { edition: string; files: string[] };

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
interface WorkerScope {
  addEventListener(kind: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
}

const PATIENCE_MS = 4000;
const scope = self as unknown as WorkerScope;
const home = new URL(".", location.href).href;
const prefix = `minimaze-lab ${home} `;

async function keepSite(): Promise<void> {
  const cache = await caches.open(prefix + SITE.edition);
  const keep = async (file: string) => {
    const earlier = await caches.match(file);
    await (earlier ? cache.put(file, earlier) : cache.add(file));
  };
  await Promise.all(SITE.files.map(keep));
  await cache.add(new Request(`${home}index.html`, { cache: "no-cache" }));
  await scope.skipWaiting();
}

/** The previous build stays in the cache, for the tabs that still use it. */
async function dropOldEditions(): Promise<void> {
  const names = (await caches.keys()).filter((name) => name.startsWith(prefix));
  const others = names.filter((name) => name !== prefix + SITE.edition);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/** The page comes from the network if that answers, so that a newly published lab shows. */
async function page(request: Request): Promise<Response> {
  const kept = await caches.match(`${home}index.html`, { cacheName: prefix + SITE.edition });
  const fresh = fetch(request, { cache: "no-cache" });
  if (!kept) return fresh;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), late]);
  // A host that redirects index.html leaves a mark on the response, which a page may not have.
  return response && response.status < 400 ? response : new Response(kept.body, kept);
}

async function file(request: Request): Promise<Response> {
  return (await caches.match(request)) ?? fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(keepSite()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOldEditions()));
scope.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  if ([home, `${home}index.html`].includes(address)) event.respondWith(page(event.request));
  else if (address.startsWith(`${home}files/`)) event.respondWith(file(event.request));
});

export {};

/** The page's side of the worker: one job at a time, and a new worker whenever one is ended. */

import type { FromWorker, Job, News, Outcome, Settings, ToWorker } from "./protocol";

export type Condition =
  { state: "loading"; done: number } | { state: "ready" } | { state: "failed"; reason: string };

export interface Listener {
  news?(news: News): void;
  printed?(text: string): void;
  /** The job starts again, so what it has said so far will come again. */
  restarted?(): void;
}

interface Request {
  job: Job;
  listener: Listener;
  resolve(outcome: Outcome): void;
}

export const STOPPED = "Stopped.";

export class Python {
  onCondition = (_condition: Condition) => {};
  private worker?: Worker;
  private compiled?: WebAssembly.Module;
  private isReady = false;
  private running?: Request;
  private waiting: Request[] = [];

  constructor(private settings: Settings) {}

  start(): void {
    this.worker?.terminate();
    this.isReady = false;
    this.onCondition({ state: "loading", done: 0 });
    const worker = new Worker(this.settings.worker, { type: "module" });
    this.worker = worker;
    worker.onmessage = ({ data }) => worker === this.worker && this.receive(data);
    worker.onerror = (event) => worker === this.worker && this.died(event.message, false);
    this.send({ start: this.settings.runtime, base: location.href, compiled: this.compiled });
  }

  run(name: string, details: object, listener: Listener = {}): Promise<Outcome> {
    if (!this.worker) this.start();
    return new Promise((resolve) => {
      this.waiting.push({ job: { name, details, shallow: false }, listener, resolve });
      this.next();
    });
  }

  stop(): void {
    for (const request of this.waiting.splice(0)) request.resolve({ error: STOPPED });
    if (this.running) this.finish({ error: STOPPED }, true);
  }

  private send(message: ToWorker): void {
    this.worker?.postMessage(message);
  }

  private next(): void {
    if (!this.isReady || this.running) return;
    this.running = this.waiting.shift();
    if (this.running) this.send(this.running.job);
  }

  private finish(outcome: Outcome, needsNewWorker: boolean): void {
    this.running?.resolve(outcome);
    this.running = undefined;
    if (needsNewWorker) this.start();
    this.next();
  }

  private receive(message: FromWorker): void {
    if (message.kind === "loading") this.onCondition({ state: "loading", done: message.done });
    if (message.kind === "compiled") this.compiled = message.compiled;
    if (message.kind === "printed") this.running?.listener.printed?.(message.text);
    if (message.kind === "news") this.running?.listener.news?.(message.news);
    if (message.kind === "finished") this.finish(message.outcome, message.spent);
    if (message.kind === "died") this.died(message.reason, message.overflow);
    if (message.kind === "ready") {
      this.isReady = true;
      this.onCondition({ state: "ready" });
      this.next();
    }
  }

  private died(reason = "its script could not be fetched", overflow: boolean): void {
    if (!this.isReady) {
      this.worker?.terminate();
      this.worker = undefined;
      this.onCondition({ state: "failed", reason });
      for (const request of this.waiting.splice(0))
        request.resolve({ error: "Python did not load." });
    } else if (overflow && this.running && !this.running.job.shallow) {
      // With a lower limit Python notices the recursion itself, and can name the line.
      this.running.job.shallow = true;
      this.running.listener.restarted?.();
      this.waiting.unshift(this.running);
      this.running = undefined;
      this.start();
    } else {
      const cause = overflow ? "your calls go too deep for the browser" : reason;
      this.finish({ error: `Python stopped (${cause}). It has been started again.` }, true);
    }
  }
}

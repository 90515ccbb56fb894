/** A run that the student asked for: its progress, its output, and Stop. */

import { byId, notify, withdraw } from "./dom";
import type { News, Outcome } from "./protocol";
import { type Condition, type Python, STOPPED } from "./python";
import type { Workspace } from "./workspace";

export class Runner {
  private condition: Condition = { state: "loading", done: 0 };
  private activity?: News;
  private waits: string[] = [];
  private lastWords = "Ready";
  private unshown = "";

  constructor(
    private python: Python,
    private workspace: Workspace,
  ) {
    python.onCondition = (condition) => {
      this.condition = condition;
      if (condition.state === "ready") withdraw("python");
      if (condition.state === "failed") {
        const advice = "Check your connection, and reload the page.";
        notify("python", `Python did not load: ${condition.reason}. ${advice}`);
      }
      this.showStatus();
    };
    byId("stop").onclick = () => python.stop();
  }

  get isBusy(): boolean {
    return this.activity !== undefined || this.waits.length > 0;
  }

  /** Stay busy until `work` is done. The status line says `doing`. */
  async wait(doing: string, work: Promise<void>): Promise<void> {
    this.waits.push(doing);
    this.showStatus();
    await work;
    this.waits.shift();
    this.showStatus();
  }

  /** Store a result. It is shown only after this, so that a reload loses nothing that was seen. */
  keep(name: string, value: unknown): Promise<void> {
    return this.wait("Saving", this.workspace.memory.setLarge(name, value));
  }

  /** Run a job on the present files, unless `details` has others. The status line says `doing`. */
  async run(doing: string, job: string, details: object, hear = (_news: News) => {}) {
    const { files } = this.workspace.editor;
    const button = document.activeElement;
    this.activity = { doing };
    if (job !== "games.show_many") this.clearOutput(); // which only adds up the run before it
    this.showStatus();
    const outcome: Outcome = await this.python.run(
      job,
      { files, ...details },
      {
        printed: (text) => this.print(text),
        restarted: () => this.clearOutput(),
        news: (news) => {
          if (news.doing) this.activity = news;
          this.showStatus();
          hear(news);
        },
      },
    );
    const stopHadFocus = document.activeElement === byId("stop");
    this.activity = undefined;
    this.lastWords = outcome.error === STOPPED ? "Stopped" : "Ready";
    this.showStatus();
    if (stopHadFocus && button instanceof HTMLElement) button.focus();
    return outcome;
  }

  private clearOutput(): void {
    this.unshown = "";
    byId("output").textContent = "";
  }

  /** Draw the output once a frame, as once a line is slow when there is much. */
  private print(text: string): void {
    if (!this.unshown) {
      requestAnimationFrame(() => {
        const output = byId("output");
        byId<HTMLDetailsElement>("printed").open = true;
        output.append(this.unshown);
        output.scrollTop = output.scrollHeight;
        this.unshown = "";
      });
    }
    this.unshown += text;
  }

  private showStatus(): void {
    const { condition, activity, isBusy } = this;
    let words = activity?.doing ?? this.waits[0] ?? this.lastWords;
    let done = activity?.done;
    if (condition.state === "failed") words = "Python did not load";
    if (condition.state === "loading") {
      words = condition.done < 0.98 ? "Loading Python" : "Starting Python";
      done = condition.done < 0.98 ? condition.done : undefined;
    }
    if (byId("status").textContent !== words) byId("status").textContent = words;
    const bar = byId<HTMLProgressElement>("progress");
    bar.hidden = !isBusy && condition.state !== "loading";
    if (done === undefined) bar.removeAttribute("value");
    else bar.value = done;
    byId<HTMLButtonElement>("stop").disabled = !isBusy;
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    for (const button of document.querySelectorAll(".runs")) button.ariaDisabled = `${isBusy}`;
  }
}

/** The student's files: in the editor, and saved at every edit. */

import { byId, notify, withdraw } from "./dom";
import { Editor } from "./editor";
import { fingerprint, Memory } from "./memory";
import type { Files, Settings, SyntaxFault } from "./protocol";
import type { Python } from "./python";
import { Work } from "./storage";

export class Workspace {
  readonly editor: Editor;
  readonly work: Work;
  readonly memory: Memory;
  /** Called whenever the files' text has changed. */
  readonly watchers: (() => void)[] = [];
  private trouble = "";

  private hasAskedToPersist = false;

  constructor(
    readonly settings: Settings,
    python: Python,
  ) {
    this.editor = new Editor(byId("editor"), settings, async (source) => {
      const { syntax } = await python.run("jobs.check_syntax", { source });
      showSyntax(syntax);
      return syntax;
    });
    // Labs on one host share its storage, so each is known by its folder too.
    const folder = new URL(".", location.href).pathname;
    const key = `minimaze-lab:${settings.key}:${folder}`;
    this.memory = new Memory(key);
    this.work = new Work(key, {
      changedElsewhere: (files) => {
        if (this.trouble) this.work.keep(this.editor.files, "Before another tab's change");
        this.editor.replace(files);
        this.changed();
        notify("tabs", "This lab is open in another tab too. The edits made there are shown here.");
      },
      collided: () => notify("tabs", "Another tab had saved other code. It is kept in Versions."),
      cannotSave: (reason) => this.showSaving(reason),
    });
    this.editor.replace(this.work.open(settings.starter));
    this.editor.onEdit = () => this.save();
    addEventListener("beforeunload", (event) => this.trouble && event.preventDefault());
  }

  /** Return a short text that changes with the code, the level, the tests and the grader. */
  stamp(): string {
    return fingerprint([
      this.editor.files,
      this.settings.runtime.archives,
      this.memory.get("level"),
    ]);
  }

  /** Replace the files. The old ones are kept as a version, with `reason` as its label. */
  replace(files: Files, reason: string): void {
    this.work.keep(this.editor.files, reason);
    this.editor.replace(files);
    this.save();
  }

  private save(): void {
    this.work.save(this.editor.files);
    // Otherwise a browser may delete the storage of a site that has not been visited for a while.
    if (!this.hasAskedToPersist) navigator.storage?.persist?.().catch(() => {});
    this.hasAskedToPersist = true;
    this.changed();
  }

  private changed(): void {
    for (const watcher of this.watchers) watcher();
  }

  private showSaving(trouble: string): void {
    const advice = "Download your code before you leave.";
    if (!trouble) withdraw("saving");
    else if (!this.trouble) notify("saving", `Your work is not being saved. ${trouble} ${advice}`);
    this.trouble = trouble;
    byId("saved").textContent = trouble ? "Not saved" : "Saved in this browser";
    byId("saved").className = trouble ? "fail" : "";
  }
}

function showSyntax(fault?: SyntaxFault): void {
  byId("syntax").textContent = fault ? `Line ${fault.line}: ${fault.message}` : "";
}

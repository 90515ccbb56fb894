/** The dialog that lists earlier versions with their scores, shows one, and brings it back. */

import { ask, byId, make } from "./dom";
import type { Files } from "./protocol";
import type { Version } from "./storage";
import type { Workspace } from "./workspace";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function versionTitle({ time }: Version): string {
  return time ? WHEN.format(time) : "The starter";
}

export function versionScores({ scores }: Version): string[] {
  return Object.entries(scores ?? {})
    .sort()
    .map(([name, score]) => `${name}: ${score}`);
}

export function setUpVersions(starter: Files, workspace: Workspace): void {
  const { editor } = workspace;
  let chosen: Files = {};

  /** Show a version's code. The lines that the present code does not have are marked. */
  function preview(files: Files): void {
    chosen = files;
    const parts = Object.entries(files).flatMap(([name, text]) => {
      const present = new Set(editor.files[name]?.split("\n"));
      const lines = text.split("\n").map((line) => {
        return present.has(line) ? `${line}\n` : make("mark", {}, `${line}\n`);
      });
      return [make("strong", {}, `# ${name}\n`), ...lines];
    });
    byId("version-text").replaceChildren(...parts);
    byId("version-text").querySelector("mark")?.scrollIntoView({ block: "center" });
  }

  function row(version: Version, index: number): HTMLElement {
    const onchange = () => preview(version.files);
    const scores = versionScores(version).map((text) => make("span", { className: "chip" }, text));
    return make(
      "label",
      {},
      make("input", { type: "radio", name: "version", checked: index === 0, onchange }),
      make("b", {}, versionTitle(version)),
      make("span", {}, ...(scores.length ? scores : [version.reason])),
    );
  }

  byId("versions").onclick = () => {
    const versions = [{ time: 0, reason: "", files: starter }, ...workspace.work.versions()];
    byId("version-list").replaceChildren(...versions.reverse().map(row));
    byId<HTMLDialogElement>("versions-dialog").showModal();
    preview(versions[0]?.files ?? starter);
  };
  byId("restore").onclick = async () => {
    const present = editor.files;
    const replaced = Object.keys(present).filter((n) => n in chosen && chosen[n] !== present[n]);
    const words = "Your other files stay, and your present code is kept in Versions.";
    if (replaced.length && !(await ask(`Replace ${replaced.join(", ")}?`, words, ["Replace"])))
      return;
    workspace.replace({ ...editor.files, ...chosen }, "Before bringing a version back");
    byId<HTMLDialogElement>("versions-dialog").close();
  };
}

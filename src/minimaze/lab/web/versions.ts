/** The dialog in which an earlier version, or the starter, is read and brought back. */

import { byId, make } from "./dom";
import type { Files } from "./protocol";
import type { Workspace } from "./workspace";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function setUpVersions(starter: Files, workspace: Workspace): void {
  const dialog = byId<HTMLDialogElement>("versions-dialog");
  const list = byId<HTMLSelectElement>("version-list");
  let choices: { label: string; files: Files }[] = [];

  /** Lines that the present code lacks are marked. */
  function preview(): void {
    const now = workspace.editor.files;
    const parts = Object.entries(choices[list.selectedIndex]?.files ?? {}).flatMap(
      ([name, text]) => {
        const present = new Set(now[name]?.split("\n"));
        const lines = text.split("\n").map((line) => {
          return present.has(line) ? `${line}\n` : make("mark", {}, `${line}\n`);
        });
        return [make("strong", {}, `# ${name}\n`), ...lines];
      },
    );
    byId("version-text").replaceChildren(...parts);
    byId("version-text").querySelector("mark")?.scrollIntoView({ block: "center" });
  }

  byId("versions").onclick = () => {
    const versions = workspace.work.versions().reverse();
    choices = versions.map(({ time, reason, files }) => {
      return { label: `${WHEN.format(time)} · ${reason}`, files };
    });
    choices.push({ label: "The starter", files: starter });
    list.replaceChildren(...choices.map(({ label }) => make("option", {}, label)));
    list.selectedIndex = 0;
    dialog.showModal();
    preview();
  };
  list.onchange = preview;
  byId("restore").onclick = () => {
    const files = choices[list.selectedIndex]?.files;
    if (files) workspace.replace({ ...starter, ...files }, "Before bringing a version back");
  };
}

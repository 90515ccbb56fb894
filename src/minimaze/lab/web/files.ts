/** The row of files above the editor: choosing, adding, deleting, opening and downloading. */

import { byId, make, notify, withdraw } from "./dom";
import type { Settings } from "./protocol";
import type { Python } from "./python";
import type { Workspace } from "./workspace";

const MAX_BYTES = 500_000;

export function setUpFiles(settings: Settings, workspace: Workspace, python: Python): void {
  const { editor } = workspace;

  function showFiles(): void {
    const hadFocus = byId("files").contains(document.activeElement);
    const buttons = Object.keys(editor.files).map((name) =>
      make("button", { onclick: () => editor.show(name) }, name),
    );
    const current = buttons.find((button) => button.textContent === editor.current);
    current?.setAttribute("aria-current", "true");
    byId("files").replaceChildren(...buttons);
    if (hadFocus) current?.focus();
    byId("delete").hidden = editor.current in settings.starter;
  }

  function nameFault(name: string): string {
    if (!/^[A-Za-z_]\w{0,59}\.py$/.test(name)) {
      return `Python cannot import ${name}. Use letters, digits and _, as in helpers.py.`;
    }
    const isTaken = settings.reserved.includes(name.toLowerCase());
    return isTaken ? `${name} is the name of one of the game's or Python's own modules.` : "";
  }

  function put(name: string, text: string, reason: string): void {
    workspace.replace({ ...editor.files, [name]: text }, reason);
    editor.show(name);
  }

  function add(event: SubmitEvent): void {
    const field = byId<HTMLInputElement>("new-name");
    const name = `${field.value.trim().replace(/\.py$/i, "")}.py`;
    const exists = Object.keys(editor.files).some((n) => n.toLowerCase() === name.toLowerCase());
    const fault = exists ? `You have a ${name} already.` : nameFault(name);
    byId("new-fault").textContent = fault;
    if (fault) event.preventDefault();
    else put(name, "", `Before adding ${name}`);
  }

  /** Copies and hand-ins have names such as `ada_multiAgents (1).py`. */
  function nameFor(file: File): string {
    const stem = (name: string) => name.toLowerCase().replace(/\.py$/, "");
    const given = Object.keys(settings.starter).find((n) => stem(file.name).includes(stem(n)));
    const isHelper = /^\w+\.py$/.test(file.name) && !stem(file.name).endsWith(stem(given ?? ""));
    return given && !isHelper ? given : file.name.replace(/ ?\(\d+\)/, "");
  }

  async function open(file: File): Promise<string> {
    const name = nameFor(file);
    if (file.size > MAX_BYTES) return `${file.name} is over the limit of ${MAX_BYTES / 1000} kB.`;
    if (nameFault(name)) return nameFault(name);
    const content = [...new Uint8Array(await file.arrayBuffer())];
    const { text, error } = await python.run("decode", { name, content });
    if (text !== undefined) put(name, text, `Before opening ${file.name}`);
    return error ?? "";
  }

  function download(): void {
    for (const [name, text] of Object.entries(editor.files)) {
      const href = URL.createObjectURL(new Blob([text], { type: "text/x-python" }));
      make("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
  }

  const picker = byId<HTMLInputElement>("picker");
  picker.onchange = async () => {
    withdraw("open");
    const chosen = [...(picker.files ?? [])];
    picker.value = "";
    const faults = (await Promise.all(chosen.map(open))).filter(Boolean);
    if (faults.length) notify("open", `Not opened: ${faults.join(" ")}`);
  };
  byId("open").onclick = () => picker.click();
  byId("download").onclick = download;
  byId("new").onclick = () => {
    byId<HTMLFormElement>("new-form").reset();
    byId("new-fault").textContent = "";
    byId<HTMLDialogElement>("new-dialog").showModal();
  };
  byId("new-form").onsubmit = add;
  byId("new-cancel").onclick = () => byId<HTMLDialogElement>("new-dialog").close();
  byId("delete").onclick = () => {
    const { current, files } = editor;
    delete files[current];
    workspace.replace(files, `Before deleting ${current}`);
    notify("deleted", `${current} is deleted. Versions can bring it back.`);
  };
  editor.onFiles = showFiles;
  showFiles();
}

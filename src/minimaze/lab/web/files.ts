/** The row of files above the editor: choosing, adding, deleting, opening and downloading. */

import { strToU8, unzipSync, zipSync } from "fflate";
import { ask, byId, make, notify, withdraw } from "./dom";
import { fingerprint } from "./memory";
import type { Settings } from "./protocol";
import type { Python } from "./python";
import { same } from "./storage";
import type { Workspace } from "./workspace";

const MAX_BYTES = 500_000;
const TOO_LARGE = `is over the limit of ${MAX_BYTES / 1000} kB.`;

/** Return the Python files in a zip by name, or else the file itself. */
async function unpack(file: File): Promise<[string, Uint8Array][]> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} ${TOO_LARGE}`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!/\.zip$/i.test(file.name)) return [[file.name, bytes]];
  const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
    const isPython = /(^|\/)[^./][^/]*\.py$/.test(name);
    if (isPython && originalSize > MAX_BYTES) throw new Error(`${name} ${TOO_LARGE}`);
    return isPython;
  };
  const entries = Object.entries(unzipSync(bytes, { filter }));
  if (!entries.length) throw new Error(`${file.name} has no Python file in it.`);
  return entries.map(([path, content]) => [path.replace(/.*\//, ""), content]);
}

export function setUpFiles(settings: Settings, workspace: Workspace, python: Python): void {
  const { editor, memory } = workspace;
  const existing = (name: string) =>
    Object.keys(editor.files).find((each) => each.toLowerCase() === name.toLowerCase());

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

  function showDownloaded(): void {
    const { files } = editor;
    const isSafe = same(files, settings.starter) || memory.get("downloaded") === fingerprint(files);
    byId("not-downloaded").hidden = isSafe;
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
    const name = `${byId<HTMLInputElement>("new-name").value.trim().replace(/\.py$/i, "")}.py`;
    const fault = existing(name) ? `You have a ${name} already.` : nameFault(name);
    byId("new-fault").textContent = fault;
    if (fault) event.preventDefault();
    else put(name, "", `Before adding ${name}`);
  }

  /** Open one file. The student decides what it is, since its name does not say. */
  async function open(given: string, bytes: Uint8Array): Promise<void> {
    const { text, error } = await python.run("jobs.read_file", {
      name: given,
      content: [...bytes],
    });
    if (text === undefined) throw new Error(error);
    const name = given.replace(/ ?\(\d+\)/, ""); // a browser numbers its downloads
    const replaced = existing(name) ?? settings.mainFile;
    if (editor.files[replaced] === text && existing(name)) return editor.show(replaced);
    const answers = { [`Replace ${replaced}`]: replaced };
    if (!existing(name) && !nameFault(name)) answers[`Add as ${name}`] = name;
    const words = "If you replace a file, its present text is kept in Versions.";
    const target = answers[await ask(`Open ${given}`, words, Object.keys(answers).sort())];
    if (target) put(target, text, `Before opening ${given}`);
  }

  /** One file is downloaded as it is, and several as one zip. */
  function download(): void {
    const { files } = editor;
    const entries = Object.entries(files).map(([name, text]) => [name, strToU8(text)]);
    const isZip = entries.length > 1;
    const content = isZip ? zipSync(Object.fromEntries(entries)) : files[settings.mainFile];
    const type = isZip ? "application/zip" : "text/x-python";
    const href = URL.createObjectURL(new Blob([content as BlobPart], { type }));
    make("a", { href, download: settings.mainFile.replace(/py$/, isZip ? "zip" : "py") }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    memory.set("downloaded", fingerprint(files));
    showDownloaded();
  }

  const picker = byId<HTMLInputElement>("picker");
  picker.onchange = async () => {
    withdraw("open");
    const chosen = [...(picker.files ?? [])];
    picker.value = "";
    const faults = [];
    for (const file of chosen) {
      try {
        for (const [name, bytes] of await unpack(file)) await open(name, bytes);
      } catch (error) {
        faults.push((error as Error).message);
      }
    }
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
  byId("delete").onclick = async () => {
    const name = editor.current;
    if (!(await ask(`Delete ${name}?`, "Versions can bring it back.", ["Delete"]))) return;
    const { files } = editor;
    delete files[name];
    workspace.replace(files, `Before deleting ${name}`);
  };
  editor.onFiles = showFiles;
  workspace.watchers.push(showDownloaded);
  showFiles();
  showDownloaded();
}
